// A registry on loopback for the real npm. The benchmark uses it too.
import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { create } from 'tar';

function tarballOf(files) {
  const folder = mkdtempSync(join(tmpdir(), 'switchboard-package-'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const tarball = create(
    { sync: true, gzip: true, cwd: folder, prefix: 'package' },
    Object.keys(files),
  ).read();
  rmSync(folder, { recursive: true });
  return tarball;
}

/** It serves what was published, once its `server` listens. A request whose path matches `hangsOn` gets no answer. */
export class NpmRegistry {
  requests = [];
  hangsOn;
  #bodies = new Map();
  #versions = new Map();

  server = createServer((request, response) => {
    const path = decodeURIComponent(request.url);
    this.requests.push(path);
    if (this.hangsOn?.test(path)) return;
    const body = this.#bodies.get(path);
    response.writeHead(body ? 200 : 404, { 'content-type': 'application/json' }).end(body ?? '{}');
  });

  get url() {
    return `http://127.0.0.1:${this.server.address().port}`;
  }

  /** The version becomes the latest. */
  publish(manifest, files = {}) {
    const { name, version } = manifest;
    const tarball = tarballOf({ 'package.json': JSON.stringify(manifest), ...files });
    const path = `/${name}/-/${version}.tgz`;
    const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
    const versions = {
      ...this.#versions.get(name),
      [version]: { ...manifest, dist: { tarball: this.url + path, integrity } },
    };
    this.#versions.set(name, versions);
    this.#bodies.set(path, tarball);
    this.#bodies.set(`/${name}`, JSON.stringify({ name, versions, 'dist-tags': { latest: version } }));
  }
}
