import { Duplex } from 'node:stream';
import { MessageChannel, type Worker } from 'node:worker_threads';

/** As much of `net.Socket` as `pg` uses, over a message port. */
export class WorkerSocket extends Duplex {
  private readonly channel = new MessageChannel();

  constructor(private readonly worker: Promise<Worker>) {
    super();
    this.channel.port1
      .on('message', (bytes: Uint8Array) =>
        this.push(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)),
      )
      .on('close', () => this.destroy());
  }

  connect(): void {
    this.worker.then(
      (worker) => {
        worker.postMessage(this.channel.port2, [this.channel.port2]);
        this.emit('connect');
      },
      (error: Error) => this.destroy(error),
    );
  }

  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}
  override _read(): void {}

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    this.channel.port1.postMessage(new Uint8Array(Buffer.concat(chunks.map(({ chunk }) => chunk))));
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.channel.port1.close();
    done(error);
  }
}
