/* decode: load images again and again with stb_image, and print a checksum of each. */
#include <stdio.h>
#include <stdlib.h>

#define STB_IMAGE_IMPLEMENTATION
#include <stb/stb_image.h>

static int decode(const char *path, long times)
{
	for (long i = 1; i <= times; i++) {
		int width, height, channels;
		unsigned char *pixels = stbi_load(path, &width, &height, &channels, 0);
		unsigned sum = 0;

		if (!pixels) {
			fprintf(stderr, "decode: %s: %s\n", path, stbi_failure_reason());
			return -1;
		}
		if (i == times) {
			for (long at = 0; at < (long)width * height * channels; at++)
				sum = sum * 31 + pixels[at];
			printf("%08x %dx%d %s\n", sum, width, height, path);
		}
		stbi_image_free(pixels);
	}
	return 0;
}

int main(int argc, char **argv)
{
	if (argc < 3) {
		fputs("usage: decode TIMES IMAGE...\n", stderr);
		return 2;
	}
	for (int i = 2; i < argc; i++)
		if (decode(argv[i], strtol(argv[1], NULL, 10)) < 0)
			return 2;
	return 0;
}
