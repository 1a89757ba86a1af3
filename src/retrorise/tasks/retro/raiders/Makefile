# Needs cc65. The hash leaves out the 16-byte header, as stable-retro's do.
rom.nes: raiders.s rules.s draw.s art.s cartridge.cfg
	ca65 raiders.s -o raiders.o
	ld65 raiders.o -C cartridge.cfg -o rom.nes
	rm raiders.o
	tail -c +17 rom.nes | sha1sum | cut -c 1-40 > rom.sha
