import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { codeOf, Problem } from '../../../../platform/errors/problem.js';
import type { Redact } from '../../../../platform/secrets/redaction.js';
import { expandHome } from '../../../../platform/settings/home-path.js';
import { decodeText } from '../../../../platform/text.js';
import type { ClientContext } from '../../client.js';
import { ServiceFailure } from '../../failure.js';
import { OpenRequests } from '../../mcp/envelope.js';
import type { McpTransport } from '../../mcp/transport.js';
import { adviceFor } from './advice.js';
import { commandLine, environmentOf, type ProgramConfig } from './launch.js';
import { MessageLines } from './message-lines.js';
import { ProcessGroup } from './process-group.js';

const STDERR_BYTES = 8192;
const STDERR_TAIL = { lines: 5, characters: 500 };
/** What Node prints around an error, which would crowd out the message. */
const NODE_TRACE = /^(at .*[:(]|Node\.js v\d|node:internal\/|throw err;|code: '\w+',?$|requireStack: )/;

/** MCP over a child's stdin and stdout. Unlike the SDK's, it stops the whole process group and can say why a child died. */
export class StdioTransport implements McpTransport {
  onmessage?: Transport['onmessage'];
  onclose?: Transport['onclose'];
  /** Why the child is gone, unless it was we who stopped it. */
  endedBecause?: Problem;
  private group?: ProcessGroup;
  private isClosing = false;
  private readonly lines = new MessageLines();
  private readonly requests = new OpenRequests();
  private stderr = Buffer.alloc(0);

  constructor(
    private readonly config: ProgramConfig,
    private readonly redact: Redact,
    private readonly onOutput?: ClientContext['onOutput'],
  ) {}

  private get stderrTail(): string {
    return this.lastLines(this.stderr).join(' | ').slice(-STDERR_TAIL.characters) || '-';
  }

  /** With secrets masked. */
  private lastLines(bytes: Buffer): string[] {
    // A full buffer starts in mid-line, perhaps in mid-character or mid-key.
    const whole = this.stderr.length < STDERR_BYTES ? bytes : bytes.subarray(bytes.indexOf('\n') + 1);
    const lines = this.redact(stripVTControlCharacters(decodeText(whole)))
      .split('\n')
      .map((line) => line.trim());
    const informative = lines.filter((line) => /\p{L}/u.test(line) && !NODE_TRACE.test(line));
    return informative.slice(-STDERR_TAIL.lines);
  }

  explainSilence(): Problem {
    return new Problem('program_silent', { reason: this.stderrTail });
  }

  async start(): Promise<void> {
    const cwd = this.config.cwd && expandHome(this.config.cwd);
    if (cwd && !existsSync(cwd)) throw new Problem('folder_not_found', { path: cwd });
    const words = commandLine(this.config);
    await ProcessGroup.predecessorsGone(words);
    if (this.isClosing) throw new Problem('changed_meanwhile');
    const group = (this.group = new ProcessGroup(words, { cwd, env: environmentOf(this.config) }));
    const child = group.leader;
    child.on(
      'error',
      (error) =>
        (this.endedBecause ??= new Problem('program_not_started', {
          command: words[0],
          reason: codeOf(error),
          advice: adviceFor(words[0], codeOf(error)),
        })),
    );
    child.stdin?.on('error', () => {});
    child.stdout?.on('data', (chunk: Buffer) => this.read(chunk));
    child.stderr?.on('data', (chunk: Buffer) => {
      this.stderr = Buffer.concat([this.stderr, chunk]).subarray(-STDERR_BYTES);
      // A line that is not yet whole may end in half a key.
      this.onOutput?.(() => this.lastLines(this.stderr.subarray(0, this.stderr.lastIndexOf('\n') + 1)));
    });
    // What the child started may still hold its pipes open.
    child.once(
      'exit',
      () =>
        void group
          .stop()
          .then(() => setTimeout(() => [child.stdout, child.stderr].forEach((pipe) => pipe?.destroy()), 200)),
    );
    child.once('close', (code, signal) => {
      this.lines.close();
      if (!this.isClosing)
        this.endedBecause ??= new Problem('program_exited', {
          status: signal ?? `code ${code}`,
          reason: this.stderrTail,
        });
      this.onclose?.();
    });
    await once(child, 'spawn').catch(() => Promise.reject(this.endedBecause));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    const child = this.group?.leader;
    this.requests.sent(message);
    const error = await new Promise((resolve) =>
      child?.stdin?.write(`${JSON.stringify(message)}\n`, resolve),
    );
    if (error)
      throw new ServiceFailure(
        this.endedBecause ??
          new Problem('program_exited', { status: codeOf(error), reason: this.stderrTail }),
        'unsent',
      );
  }

  async close(): Promise<void> {
    this.isClosing = true;
    await this.group?.stop();
  }

  private read(chunk: Buffer): void {
    this.requests.deliver(this.lines.read(chunk), this.onmessage);
    if (!this.lines.overflow) return;
    this.endedBecause ??= this.lines.overflow;
    void this.close();
  }
}
