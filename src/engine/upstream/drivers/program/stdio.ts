import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { codeOf, Problem } from '../../../../platform/errors/problem.js';
import type { Redact } from '../../../../platform/secrets/redaction.js';
import { expandHome } from '../../../../platform/settings/home-path.js';
import { Settings } from '../../../../platform/settings/settings.js';
import type { ClientContext } from '../../client.js';
import { ServiceFailure } from '../../failure.js';
import { OpenRequests } from '../../mcp/envelope.js';
import type { McpTransport } from '../../mcp/transport.js';
import { adviceFor } from './advice.js';
import type { ProgramConfig } from './launch.js';
import { MessageLines } from '../../mcp/message-lines.js';
import { mirrorVariables } from './mirrors.js';
import { ProgramOutput } from './output.js';
import { ProcessGroup } from './process-group.js';
import { type Launch, launchOf } from './python.js';
import { explainTraceback } from './traceback.js';

const LAST_WORDS_MS = 1000;
const PACKAGE_RUNNER = /(^|\/)(npx|uvx)$/;

/** MCP over a child's stdin and stdout. Unlike the SDK's, it stops the whole process group and can say why a child died. */
export class StdioTransport implements McpTransport {
  onmessage?: Transport['onmessage'];
  onclose?: Transport['onclose'];
  /** Why the child is gone, unless it was we who stopped it. */
  endedBecause?: Problem;
  private group?: ProcessGroup;
  private isClosing = false;
  private readonly output = new ProgramOutput(this.redact);
  private readonly lines = new MessageLines((line) => {
    this.output.addLine(line);
    this.context.onOutput?.(() => this.output.lines);
  });
  private readonly requests = new OpenRequests();

  constructor(
    private readonly config: ProgramConfig,
    private readonly redact: Redact,
    private readonly context: Pick<ClientContext, 'inject' | 'onOutput'>,
  ) {}

  explainSilence(): Problem {
    return new Problem('program_silent', { reason: this.output.lastWords });
  }

  async start(): Promise<void> {
    const cwd = this.config.cwd && expandHome(this.config.cwd);
    if (cwd && !existsSync(cwd)) throw new Problem('folder_not_found', { path: cwd });
    const launch = await this.withoutRunner(await this.withMirror(launchOf(this.config)), cwd);
    const { words, env } = launch;
    await ProcessGroup.predecessorsGone(words);
    const group = this.spawn(words, { cwd, env });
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
    this.showErrorsOf(group);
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
        this.endedBecause ??=
          (code ? explainTraceback(this.output.errorLines, this.config, launch) : undefined) ??
          new Problem('program_exited', { status: signal ?? `code ${code}`, reason: this.output.lastWords });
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
    // A program that fails at once may be gone before its handshake is sent, and before its last words are read.
    if (error && child && !this.endedBecause && 'method' in message && message.method === 'initialize')
      await once(child, 'close', { signal: AbortSignal.timeout(LAST_WORDS_MS) }).catch(() => {});
    if (error)
      throw new ServiceFailure(
        this.endedBecause ??
          new Problem('program_exited', { status: codeOf(error), reason: this.output.lastWords }),
        'unsent',
      );
  }

  async close(): Promise<void> {
    this.isClosing = true;
    await this.group?.stop();
  }

  private async withMirror({ env, ...launch }: Launch): Promise<Launch> {
    // The sandbox loads the drivers too, and must not load the application with them.
    const { PreferenceStore } = await import('../../../state/preference-store.js');
    const { packageMirror } = this.context.inject(PreferenceStore).current;
    return { ...launch, env: { ...env, ...mirrorVariables(packageMirror, env) } };
  }

  /** On Windows a runner keeps its program, since the probe of npx is a shell script. */
  private async withoutRunner(launch: Launch, cwd?: string): Promise<Launch> {
    if (process.platform === 'win32' || !PACKAGE_RUNNER.test(launch.words[0])) return launch;
    const { directLaunch } = await import('./packages/direct-launch.js');
    return directLaunch(launch, {
      home: this.context.inject(Settings).home,
      cwd,
      output: this.output,
      spawn: (words) => this.spawn(words, { cwd, env: launch.env }),
      show: (group) => this.showErrorsOf(group),
    });
  }

  private spawn(...args: ConstructorParameters<typeof ProcessGroup>): ProcessGroup {
    if (this.isClosing) throw new Problem('changed_meanwhile');
    return (this.group = new ProcessGroup(...args));
  }

  private showErrorsOf({ leader }: ProcessGroup): void {
    leader.stderr?.on('data', (chunk: Buffer) => {
      this.output.addStderr(chunk);
      this.context.onOutput?.(() => this.output.lines);
    });
  }

  private read(chunk: Buffer): void {
    this.requests.deliver(this.lines.read(chunk), this.onmessage);
    if (!this.lines.overflow) return;
    this.endedBecause ??= this.lines.overflow;
    void this.close();
  }
}
