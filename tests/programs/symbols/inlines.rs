// Generic code inlined into a function in a module.
mod shapes {
    #[inline(always)]
    fn square(value: u64) -> u64 {
        std::hint::black_box(value).wrapping_mul(value)
    }

    #[inline(never)]
    pub fn work(count: u64) -> u64 {
        (0..count).map(square).fold(0, u64::wrapping_add)
    }
}

fn main() {
    println!("{}", shapes::work(std::env::args().count() as u64));
}
