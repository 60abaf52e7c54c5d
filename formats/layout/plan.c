#include "formats/layout/steps.h"

struct planner {
	const struct variable *variables;
	bool big_endian;
	const struct layout *layout;
	const struct planner *outer;
};

static struct operand find_operand(const struct planner *planner, const char *name)
{
	uint16_t depth = 0;

	for (const struct planner *scope = planner; scope; scope = scope->outer, depth++) {
		int index = layout_find(scope->layout, name);

		if (index >= 0)
			return (struct operand){ &scope->layout->fields[index], 0, depth, index };
	}
	for (const struct variable *variable = planner->variables; variable && variable->name; variable++)
		if (strcmp(variable->name, name) == 0)
			return (struct operand){ .constant = variable->value };
	g_error("layout names %s, which is neither a field nor a variable", name);
}

/* Keeps the tests that depend on the bytes. False if one of the others fails. */
static bool plan_tests(const struct planner *planner, struct step *step)
{
	for (size_t i = 0; i < G_N_ELEMENTS(step->field->when) && step->field->when[i].subject; i++) {
		const struct condition *condition = &step->field->when[i];
		struct operand subject = find_operand(planner, condition->subject);

		if (subject.field) {
			step->tests[step->test_count].subject = subject;
			step->tests[step->test_count++].condition = condition;
		} else if (!condition_holds(condition, subject.constant)) {
			return false;
		}
	}
	return true;
}

static size_t min_bytes_of(const struct step *step)
{
	const struct field *field = step->field;

	if (step->test_count || field->optional || field->kind == FIELD_RUN)
		return 0;
	if (field->kind >= FIELD_TEXT && field->kind <= FIELD_GROUP)
		return field->size;
	return field->width;
}

static struct plan *plan_members(const struct planner *planner, uint32_t members);

static void plan_step(const struct planner *planner, struct step *step)
{
	const struct field *field = step->field;
	const struct layout *rows = field->rows;

	step->width = field->width;
	step->plain = (field->kind == FIELD_UINT || field->kind == FIELD_ID) && !step->test_count &&
		      !field->optional && !(field->flags & (FIELD_RESERVED | FIELD_OMISSIBLE));
	if (field->argument)
		step->argument = find_operand(planner, field->argument);
	if (field->kind == FIELD_RUN) {
		g_assert(step->argument.field);
		step->index = step->argument.index;
		step->cell_count = 0;
		rows = step->argument.field->rows;
	}
	if (rows) {
		struct planner inner = { planner->variables, planner->big_endian, rows, planner };

		step->rows = plan_members(&inner, field->members);
	}
}

static struct plan *plan_members(const struct planner *planner, uint32_t members)
{
	const struct layout *layout = planner->layout;
	struct plan *plan = g_new0(struct plan, 1);

	plan->layout = layout;
	plan->big_endian = planner->big_endian;
	plan->steps = g_new(struct step, layout->field_count);
	plan->excluded = g_new(uint16_t, layout->field_count);
	for (size_t i = 0, end; i < layout->field_count; i = end) {
		const struct field *field = &layout->fields[i];

		for (end = i + 1; end < layout->field_count && layout->fields[end].kind == FIELD_BITS;)
			end++;
		if (members && !(members & BIT(i)))
			continue;

		struct step step = { .field = field, .index = i, .cell_count = end - i };

		if (!plan_tests(planner, &step)) {
			for (size_t cell = i; cell < end; cell++)
				if (field_is_stored(&layout->fields[cell]))
					plan->excluded[plan->excluded_count++] = cell;
			continue;
		}
		plan_step(planner, &step);
		plan->steps[plan->step_count++] = step;
		plan->min_bytes += min_bytes_of(&step);
		plan->has_omissible |= (field->flags & FIELD_OMISSIBLE) != 0;
		if (field->flags & FIELD_TRAILER)
			plan->trailer_bytes += field->width;
		else
			plan->trailer_step = plan->step_count;
	}
	plan->steps = g_renew(struct step, plan->steps, plan->step_count);
	return plan;
}

struct plan *plan_create(const struct layout *layout, const struct variable *variables, bool big_endian)
{
	return plan_members(&(struct planner){ variables, big_endian, layout, NULL }, 0);
}

void plan_destroy(struct plan *plan)
{
	if (!plan)
		return;
	for (size_t i = 0; i < plan->step_count; i++)
		plan_destroy(plan->steps[i].rows);
	g_free(plan->steps);
	g_free(plan->excluded);
	g_free(plan);
}

bool plan_includes(const struct plan *plan, size_t field_index)
{
	for (size_t i = 0; i < plan->excluded_count; i++)
		if (plan->excluded[i] == field_index)
			return false;
	return true;
}
