// Builds the image with buildah, and saves it as a file that a NAS can import. Usage: image.js [BUILDAH'S OPTIONS]
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { LOCAL_IMAGE, releasePath } from './release.js';

const buildah = (args, output = 'inherit') =>
  execFileSync('buildah', args, { stdio: ['ignore', output, 'inherit'], encoding: 'utf8' });

// Only Docker's format has a health check.
buildah(['build', '--format', 'docker', '--tag', LOCAL_IMAGE, ...process.argv.slice(2), '.']);
const { architecture } = JSON.parse(buildah(['inspect', '--type', 'image', LOCAL_IMAGE], 'pipe')).OCIv1;
const file = releasePath(`switchboard-image-${architecture}.tar`);
rmSync(file, { force: true });
buildah(['push', LOCAL_IMAGE, `docker-archive:${file}:${LOCAL_IMAGE}:latest`]);
console.log(file);
