import { stripVTControlCharacters } from 'node:util';
import type { Redact } from '../../../../platform/secrets/redaction.js';
import { decodeText } from '../../../../platform/text.js';

const KEPT_BYTES = 16_384;
const SHOWN_LINES = 100;
const LAST_WORDS = { lines: 5, characters: 500 };
/** What Node prints around an error, which would crowd out the message. */
const NODE_TRACE = /^(at .*[:(]|Node\.js v\d|node:internal\/|throw err;|code: '\w+',?$|requireStack: )/;
const NOTHING: Buffer = Buffer.alloc(0);

const append = (kept: Buffer, ...more: Buffer[]): Buffer =>
  Buffer.concat([kept, ...more]).subarray(-KEPT_BYTES);

/** Keeps the end of what a program has printed, and gives it with secrets masked. */
export class ProgramOutput {
  /** This holds only whole lines, since one that is not yet whole may end in half a key. */
  private both = NOTHING;
  private stderr = NOTHING;

  constructor(private readonly redact: Redact) {}

  /** The lines of both streams, in the order in which they arrived. */
  get lines(): string[] {
    return this.linesOf(this.both).slice(-SHOWN_LINES);
  }

  get errorLines(): string[] {
    return this.linesOf(this.stderr);
  }

  /** What most likely says why the program has ended or hangs, in one line. */
  get lastWords(): string {
    const informative = this.linesOf(this.stderr.length ? this.stderr : this.both)
      .map((line) => line.trim())
      .filter((line) => /\p{L}/u.test(line) && !NODE_TRACE.test(line));
    return informative.slice(-LAST_WORDS.lines).join(' | ').slice(-LAST_WORDS.characters) || '-';
  }

  addLine(line: Buffer): void {
    this.both = append(this.both, line, Buffer.from('\n'));
  }

  addStderr(chunk: Buffer): void {
    const end = chunk.lastIndexOf('\n') + 1;
    const begun = this.stderr.subarray(this.stderr.lastIndexOf('\n') + 1);
    if (end) this.both = append(this.both, begun, chunk.subarray(0, end));
    this.stderr = append(this.stderr, chunk);
  }

  private linesOf(bytes: Buffer): string[] {
    // A full buffer starts in mid-line, perhaps in mid-character or mid-key.
    const whole = bytes.length < KEPT_BYTES ? bytes : bytes.subarray(bytes.indexOf('\n') + 1);
    return this.redact(stripVTControlCharacters(decodeText(whole)))
      .split('\n')
      .map((line) => line.trimEnd())
      .filter(Boolean);
  }
}
