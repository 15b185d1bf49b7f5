// Builds the image with buildah, and saves it as a file that a NAS can import. Usage: image.js [BUILDAH'S OPTIONS]
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { LOCAL_IMAGE, refuse, releasePath } from './release.js';

function buildah(args, output = 'inherit') {
  const { error, status, stdout } = spawnSync('buildah', args, {
    stdio: ['ignore', output, 'inherit'],
    encoding: 'utf8',
  });
  if (error)
    refuse(`buildah cannot run (${error.code}): install it, or run "docker build --tag ${LOCAL_IMAGE} ."`);
  if (status !== 0) refuse(`buildah ${args[0]} failed: its own message is above.`);
  return stdout;
}

// Only Docker's format has a health check.
buildah(['build', '--format', 'docker', '--tag', LOCAL_IMAGE, ...process.argv.slice(2), '.']);
const { architecture } = JSON.parse(buildah(['inspect', '--type', 'image', LOCAL_IMAGE], 'pipe')).OCIv1;
const file = releasePath(`switchboard-image-${architecture}.tar`);
rmSync(file, { force: true });
buildah(['push', LOCAL_IMAGE, `docker-archive:${file}:${LOCAL_IMAGE}:latest`]);
console.log(file);
