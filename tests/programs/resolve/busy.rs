// Spends time in generic and inlined calls.
#[inline(never)]
fn checksum(rounds: u64) -> u64 {
    (0..rounds).fold(1, |sum: u64, n| std::hint::black_box(sum.rotate_left(5) ^ n))
}

fn main() {
    println!("{}", checksum(std::hint::black_box(100_000_000)));
}
