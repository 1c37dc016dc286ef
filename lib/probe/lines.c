#include "probe/lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/utf8.h"

#define PUT(out, literal) ((char *)mempcpy(out, literal, sizeof(literal) - 1))
#define QUOTE(x) #x
#define DOTTED(a, b, c) QUOTE(a) "." QUOTE(b) "." QUOTE(c)
#ifdef __clang__
#define COMPILER "Clang " DOTTED(__clang_major__, __clang_minor__, __clang_patchlevel__)
#else
#define COMPILER "GCC " DOTTED(__GNUC__, __GNUC_MINOR__, __GNUC_PATCHLEVEL__)
#endif

static char *put_number(char *out, uint64_t value)
{
	size_t len = 1;

	for (uint64_t power = 10; len < 20 && value >= power; power *= 10)
		len++;
	for (char *digit = out + len; digit > out; value /= 10)
		*--digit = (char)('0' + value % 10);
	return out + len;
}

char *put_escaped(char *out, struct span text)
{
	while (text.len > 0) {
		const char *start = text.ptr;
		unsigned char c = (unsigned char)*start;

		if (c >= 0x80) {
			if (utf8_next(&text) == UTF8_REPLACEMENT)
				out = PUT(out, "\xef\xbf\xbd");
			else
				out = mempcpy(out, start, (size_t)(text.ptr - start));
			continue;
		}
		text = span_from(text, 1);
		if (c < 0x20 || c == 0x7f) {
			out = PUT(out, "\\u00");
			*out++ = (char)('0' + (c >> 4));
			*out++ = "0123456789abcdef"[c & 15];
			continue;
		}
		if (c == '"' || c == '\\')
			*out++ = '\\';
		*out++ = (char)c;
	}
	return out;
}

static char *put_field(char *out, const char *before, const char *text)
{
	return put_escaped(stpcpy(out, before), (struct span){ text, strnlen(text, 256) });
}

char *put_header(char *out)
{
	/* The password database would load modules into the program, and fail in a static one. */
	const char *user = getenv("LOGNAME");
	struct utsname host = { 0 };

	if (!user)
		user = getenv("USER");
	uname(&host);
	out = PUT(out, "{\"Start\":{\"evobench_log_version\":1,"
		       "\"evobench_version\":\"csgtools " CSG_VERSION "\"}}\n");
	out = put_field(out, "{\"Metadata\":{\"username\":\"", user ? user : "");
	out = put_field(out, "\",\"hostname\":\"", host.nodename);
	out = put_field(out, "\",\"uname\":{\"sysname\":\"", host.sysname);
	out = put_field(out, "\",\"nodename\":\"", host.nodename);
	out = put_field(out, "\",\"release\":\"", host.release);
	out = put_field(out, "\",\"version\":\"", host.version);
	out = put_field(out, "\",\"machine\":\"", host.machine);
	return PUT(out, "\"},\"compiler\":\"" COMPILER "\"}}\n");
}

void reading_init(struct reading *reading, pid_t pid, pid_t tid)
{
	*reading = (struct reading){ .tid = tid };
	reading->ids_len = (size_t)snprintf(reading->ids, sizeof(reading->ids),
					    "\",\"pid\":%d,\"tid\":%d,\"n\":", pid, tid);
}

static char *put_counters(char *out, struct reading *at)
{
	static const char *const labels[] = { "},\"maxrss\":", ",\"minflt\":",	",\"majflt\":",
					      ",\"inblock\":", ",\"oublock\":", ",\"nvcsw\":",
					      ",\"nivcsw\":" };
	const struct rusage *u = &at->usage;
	const long now[] = { u->ru_maxrss,  u->ru_minflt, u->ru_majflt, u->ru_inblock,
			     u->ru_oublock, u->ru_nvcsw,  u->ru_nivcsw };

	if (at->counters_len == 0 || memcmp(now, at->counters, sizeof(now)) != 0) {
		char *end = at->counters_text;

		for (size_t i = 0; i < sizeof(now) / sizeof(*now); i++)
			end = put_number(stpcpy(end, labels[i]), (unsigned long)now[i]);
		at->counters_len = (size_t)(PUT(end, "}}\n") - at->counters_text);
		memcpy(at->counters, now, sizeof(now));
	}
	return mempcpy(out, at->counters_text, at->counters_len);
}

char *put_timing(char *out, const char *kind, struct span name, uint32_t calls, struct reading *at)
{
	out = PUT(stpcpy(PUT(out, "{\""), kind), "\":{\"pn\":\"");
	out = mempcpy(out, name.ptr, name.len);
	out = put_number(mempcpy(out, at->ids, at->ids_len), calls);
	out = put_number(PUT(out, ",\"r\":{\"sec\":"), at->nanoseconds / 1000000000);
	out = put_number(PUT(out, ",\"nsec\":"), at->nanoseconds % 1000000000);
	out = put_number(PUT(out, "},\"u\":{\"sec\":"), at->usage.ru_utime.tv_sec);
	out = put_number(PUT(out, ",\"usec\":"), at->usage.ru_utime.tv_usec);
	out = put_number(PUT(out, "},\"s\":{\"sec\":"), at->usage.ru_stime.tv_sec);
	out = put_number(PUT(out, ",\"usec\":"), at->usage.ru_stime.tv_usec);
	return put_counters(out, at);
}

char *put_key_value(char *out, pid_t tid, struct span key, struct span value)
{
	out = put_number(PUT(out, "{\"KeyValue\":{\"tid\":"), tid);
	out = put_escaped(PUT(out, ",\"k\":\""), key);
	out = put_escaped(PUT(out, "\",\"v\":\""), value);
	return PUT(out, "\"}}\n");
}
