#include "events/event.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* libpfm4 would bring its own copy of the kernel's header, and the two clash. */
#define __PERFMON_PERF_EVENT_H__ /* NOLINT(bugprone-reserved-identifier,cert-dcl*) */
#include <perfmon/pfmlib_perf_event.h>

#include "base/util.h"

enum { NAME_SIZE = 512, MOST_PRECISE = 3 };

struct modifiers {
	int levels;
	unsigned precision;
};

static int start_library(struct diag *diag)
{
	int error = pfm_initialize();

	return error == PFM_SUCCESS ? 0 : diag_set(diag, "libpfm4: %s", pfm_strerror(error));
}

/* Cuts endings such as ":u", ":uk" and ":upp" off name. */
static struct modifiers take_modifiers(char *name)
{
	struct modifiers found = { 0 };
	char *colon;

	while ((colon = strrchr(name, ':')) && colon[1] && !colon[1 + strspn(colon + 1, "ukhp")]) {
		for (const char *letter = colon + 1; *letter; letter++) {
			found.levels |= *letter == 'u' ? PFM_PLM3 : 0;
			found.levels |= *letter == 'k' ? PFM_PLM0 : 0;
			found.levels |= *letter == 'h' ? PFM_PLMH : 0;
			found.precision += *letter == 'p';
		}
		*colon = '\0';
	}
	return found;
}

static int encode_as(const char *prefix, const char *name, int levels, struct perf_event_attr *attr)
{
	pfm_perf_encode_arg_t request = { .attr = attr, .size = sizeof request };
	char whole[NAME_SIZE + sizeof "perf::"];

	snprintf(whole, sizeof whole, "%s%s", prefix, name);
	*attr = (struct perf_event_attr){ .size = sizeof *attr };
	int error = pfm_get_os_event_encoding(whole, levels, PFM_OS_PERF_EVENT, &request);

	attr->size = sizeof *attr;
	return error;
}

int event_encode(struct event *event, const char *name, struct diag *diag)
{
	struct perf_event_attr *attr = &event->attr;
	char bare[NAME_SIZE];

	*event = (struct event){ .name = name };
	if (snprintf(bare, sizeof bare, "%s", name) >= NAME_SIZE)
		return diag_set(diag, "an event's name is longer than %d bytes", NAME_SIZE - 1);
	/* libpfm4 would stop at the comma and say nothing. */
	if (strchr(name, ','))
		return diag_set(diag, "event '%s': expected one name, without a comma", name);
	if (start_library(diag) < 0)
		return -1;
	struct modifiers modifiers = take_modifiers(bare);
	int levels = modifiers.levels ? modifiers.levels : PFM_PLM0 | PFM_PLM3;
	/* A name that perf has too means what it means there, whatever the CPU's own table says. */
	int error = encode_as("perf::", bare, levels, attr);

	if (error != PFM_SUCCESS)
		error = encode_as("", bare, levels, attr);
	if (error == PFM_ERR_NOTFOUND || !*bare)
		return diag_set(diag, "unknown event '%s'; `csgrecord --list` shows those here",
				name);
	if (error != PFM_SUCCESS)
		return diag_set(diag, "event '%s': %s", name, pfm_strerror(error));
	if (modifiers.precision)
		attr->precise_ip = MIN(modifiers.precision, MOST_PRECISE) & MOST_PRECISE;
	/* Some PMUs refuse every exclusion, so none is made that the name did not ask for. */
	event->has_levels = modifiers.levels || attr->exclude_user || attr->exclude_kernel;
	attr->exclude_hv &= event->has_levels;
	attr->exclude_guest &= attr->precise_ip > 0;
	return 0;
}

struct lister {
	uint64_t sample_hz;
	void (*visit)(const struct event_listing *, void *context);
	void *context;
	int count;
};

static void offer(struct lister *lister, const char *name, const char *description)
{
	struct diag ignored = { 0 };
	struct event event;

	if (event_encode(&event, name, &ignored) < 0)
		return;
	event.attr.disabled = 1;
	event.attr.freq = lister->sample_hz > 0;
	event.attr.sample_freq = lister->sample_hz;
	int fd = event_open(&event, 0, -1, &ignored);

	if (fd < 0)
		return;
	close(fd);
	lister->visit(&(struct event_listing){ name, description }, lister->context);
	lister->count++;
}

static void offer_with_masks(struct lister *lister, const pfm_pmu_info_t *pmu, int index)
{
	pfm_event_info_t info = { .size = sizeof info };
	bool is_generic = pmu->pmu == PFM_PMU_PERF_EVENT;
	char name[NAME_SIZE];

	if (pfm_get_event_info(index, PFM_OS_PERF_EVENT, &info) != PFM_SUCCESS)
		return;
	/* Of a generic event, the aliases are the spellings that perf has made known. */
	if (is_generic ? !info.equiv : info.equiv != NULL)
		return;
	int length = snprintf(name, sizeof name, "%s%s%s", is_generic ? "" : pmu->name,
			      is_generic ? "" : "::", info.name);

	for (char *letter = name; is_generic && *letter; letter++)
		if (*letter >= 'A' && *letter <= 'Z')
			*letter += 'a' - 'A';
	offer(lister, name, info.desc);
	for (int i = 0; !is_generic && length < NAME_SIZE && i < info.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof mask };

		if (pfm_get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask) != PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		snprintf(name + length, sizeof name - length, ":%s", mask.name);
		offer(lister, name, mask.desc);
	}
}

int event_list(uint64_t sample_hz, void (*visit)(const struct event_listing *, void *context),
	       void *context, struct diag *diag)
{
	struct lister lister = { sample_hz, visit, context, 0 };

	if (start_library(diag) < 0)
		return -1;
	for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof pmu };

		if (pfm_get_pmu_info((pfm_pmu_t)id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
		    pmu.type == PFM_PMU_TYPE_UNCORE)
			continue;
		for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index))
			offer_with_masks(&lister, &pmu, index);
	}
	return lister.count;
}
