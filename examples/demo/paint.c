/* paint: write a made-up picture as PNG and JPEG, for the demo to decode. */
#include <math.h>
#include <stdlib.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

enum { SIDE = 768, CHANNELS = 3 };

int main(int argc, char **argv)
{
	static unsigned char pixels[SIDE][SIDE][CHANNELS];
	unsigned seed, noise;

	if (argc != 4) {
		fputs("usage: paint SEED PNG JPEG\n", stderr);
		return 2;
	}
	noise = seed = (unsigned)strtoul(argv[1], NULL, 10);
	for (int y = 0; y < SIDE; y++)
		for (int x = 0; x < SIDE; x++)
			for (int c = 0; c < CHANNELS; c++) {
				double wave = sin(x / (17.0 + seed * c)) * cos(y / (29.0 + seed));

				noise = noise * 1664525 + 1013904223;
				pixels[y][x][c] = (unsigned char)(120 + 100 * wave + (noise >> 29));
			}
	return !stbi_write_png(argv[2], SIDE, SIDE, CHANNELS, pixels, SIDE * CHANNELS) ||
	       !stbi_write_jpg(argv[3], SIDE, SIDE, CHANNELS, pixels, 90);
}
