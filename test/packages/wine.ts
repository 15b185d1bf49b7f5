import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from 'es-toolkit/util';
import { atEnd, scratchFolder } from '../support/basics.js';
import { Child } from '../support/processes.js';

export const windowsPath = (path) => `Z:${path.replaceAll('/', '\\')}`;

/** These options are for a program whose connections use keep-alive, as npm's do. Wine 8 refuses that socket option. */
export const WITHOUT_KEEP_ALIVE = `--import "data:text/javascript,process.binding('tcp_wrap').TCP.prototype.setKeepAlive=()=>0"`;

/** A Windows 10 of its own. */
export class Wine {
  env = {
    PATH: process.env.PATH,
    HOME: scratchFolder(),
    LANG: 'C.UTF-8',
    WINEPREFIX: scratchFolder(),
    WINEDEBUG: '-all',
    // Wine would download the first two.
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
  };

  constructor() {
    atEnd(() => spawnSync('wineserver', ['--kill'], { env: this.env }));
    execFileSync('wine', ['winecfg', '-v', 'win10'], { env: this.env, stdio: 'ignore' });
    this.addRandomLibrary();
  }

  /** Wine 8 lacks this library of Windows 10, from which `ffi-rs` takes random bytes. An older function does the same. */
  private addRandomLibrary() {
    const [library, exports] = ['dll', 'def'].map((ending) =>
      join(this.env.WINEPREFIX, `drive_c/windows/system32/bcryptprimitives.${ending}`),
    );
    if (existsSync(library)) return;
    writeFileSync(exports, 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n');
    execFileSync('ld', ['-m', 'i386pep', '--shared', '-e', '0', '-o', library, exports]);
  }

  /** Runs a line in a console window. Node for Windows cannot write to a Unix pipe, so `script` gives it a terminal. */
  console(words, { cwd, env = {} }: any = {}) {
    const quoted = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
    const line = `stty cols 500 rows 500; exec wine cmd /c ${quoted}`;
    const child = new Child('script', ['-qfec', line, '/dev/null'], { cwd, env: { ...this.env, ...env } });
    child.process.stdin.on('error', () => {});
    const type = (keys) => (child.process.stdin.write(keys), child.exited);
    return Object.assign(child, { type, stop: () => type('\x03') });
  }

  async output(...words) {
    return (await this.console(words).finished()).output;
  }

  /** The processes of this Windows whose command line matches. */
  processes(pattern) {
    const read = (pid, file) => attempt(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'))[1] ?? '';
    return readdirSync('/proc')
      .filter((pid) => pattern.test(read(pid, 'cmdline')))
      .filter((pid) => read(pid, 'environ').includes(`WINEPREFIX=${this.env.WINEPREFIX}\0`))
      .map(Number);
  }
}
