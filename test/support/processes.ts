import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { atEnd, until } from './basics.js';

/** A child that gets only the given variables, and is killed when the test file ends. */
export class Child {
  output = '';
  errors = '';
  readonly process;
  readonly exited;

  constructor(command, args, { env = {}, ...options }: any = {}) {
    this.process = spawn(command, args, { env: { PATH: process.env.PATH, ...env }, ...options });
    this.process.stdout.setEncoding('utf8').on('data', (text) => (this.output += text));
    this.process.stderr.setEncoding('utf8').on('data', (text) => (this.errors += text));
    this.exited = once(this.process, 'exit').then(([code]) => code);
    atEnd(() => this.kill());
  }

  /** Resolves with the match, once the child has printed it. */
  async printed(pattern, timeoutMs = 90_000) {
    const match = () => pattern.exec(this.output + this.errors);
    await until(() => match() || this.process.exitCode !== null, timeoutMs).catch(() => {});
    if (!match()) throw new Error(`Never printed ${pattern}:\n${this.output}${this.errors}`);
    return match();
  }

  kill(signal = 'SIGKILL') {
    this.process.kill(signal);
    return this.exited;
  }

  async finished() {
    await once(this.process, 'close');
    return { code: await this.exited, output: this.output, errors: this.errors };
  }
}
