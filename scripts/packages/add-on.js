// Writes a Home Assistant repository with the add-on, for a published image. Usage: add-on.js [IMAGE]
import { copyFileSync, cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { LOCAL_IMAGE, refuse, releasePath, version } from './release.js';

const [image = LOCAL_IMAGE] = process.argv.slice(2);
if (!/^[a-z\d.:-]+(\/[a-z\d._-]+)+$/.test(image))
  refuse(
    `${image} is no image's name: write it in lower case and with no tag, as in example.org/owner/switchboard.`,
  );

const repository = releasePath('home-assistant');
const addOn = join(repository, 'switchboard');
rmSync(repository, { recursive: true, force: true });
cpSync('deploy/home-assistant', addOn, { recursive: true });
copyFileSync('CHANGELOG.md', join(addOn, 'CHANGELOG.md'));
const config = parse(readFileSync('deploy/home-assistant/config.yaml', 'utf8'));
writeFileSync(join(addOn, 'config.yaml'), stringify({ ...config, version, image }));
writeFileSync(join(repository, 'repository.yaml'), stringify({ name: config.name }));
console.log(repository);
