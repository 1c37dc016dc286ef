/* Reads benchmark results in whichever format they are. */
#include "formats/formats.h"

int format_read_records(struct input *in, const struct format *from, struct record_sink *sink,
			struct diag *diag)
{
	struct span head;

	if (!from) {
		if (input_peek(in, FORMAT_HEAD_SIZE, &head, diag) < 0)
			return -1;
		from = format_recognise(head, FORMAT_RECORDS);
	}
	if ((from ? from : &gobench_format)->read_records(in, sink, diag) < 0)
		return diag_locate(diag, DIAG_FILE, in->name, 0);
	return 0;
}
