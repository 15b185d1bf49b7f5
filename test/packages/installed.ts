import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { afterTest, eventually, scratchFolder } from '../support/basics.js';
import { Gateway, startEndpoint } from '../support/gateway.js';
import { ScriptedService } from '../support/scripted-service.js';

export const PASSWORD = 'a long password';
export const START_MS = 240_000;

/** A package's gateway, used as its owner would: with the set-up code, a password and a cookie. */
export class Installed extends Gateway {
  cookie = '';

  /** @param run starts the package with some arguments, and gives a child that has `stop` */
  constructor(readonly run) {
    super({});
    afterTest(() => this.child && this.stop());
  }

  async launch(args?) {
    this.child = this.run(args);
    [, this.url] = await this.child.printed(/running at (http:\/\/[\w.]+:\d+)\W/, START_MS);
    return this;
  }

  stop() {
    return (this.child as any).stop();
  }

  request(method, path, body?, headers = { cookie: this.cookie }) {
    return super.request(method, path, body, headers);
  }

  async logIn(path, body) {
    const { headers, text } = await this.request('POST', path, body);
    if (!headers.has('set-cookie')) throw new Error(text);
    [this.cookie] = headers.get('set-cookie').split(';');
    return this;
  }

  async setUp() {
    const [, code] = /setup#code=(\w+)/.exec(this.child.output);
    return this.logIn('/api/auth/setup', { code, password: PASSWORD });
  }
}

/** A speaker calls an MCP service, adds to a list, and finds it there after a restart. */
export async function expectMainJob(gateway) {
  const [, script] = /src="(\/assets\/[^"]+)"/.exec((await gateway.request('GET', '/setup')).text);
  expect((await gateway.request('GET', script)).status).toBe(200);
  const definitions = [
    { url: (await ScriptedService.start()).url },
    { everyday: 'lists' },
    { everyday: 'calculator' },
  ];
  const services = await Promise.all(definitions.map((each) => gateway.addService(each)));
  const { agent } = await gateway.connect(await startEndpoint(), services);
  expect(await agent.hear('echo', {})).toBe('echo ran with {}');
  expect(await agent.hear('calculate', { expression: '6 * 7' })).toContain('42');
  await agent.hear('add_to_list', { items: ['牛奶'] });
  await gateway.restart();
  await eventually(async () => expect(await agent.hear('read_list', {})).toContain('牛奶'));
}

export function homeOfLastRelease(home = scratchFolder()) {
  const fixture = (name) => readFileSync(join('test/fixtures/0.2.0', name));
  execFileSync('tar', ['-x', '-C', home], { input: brotliDecompressSync(fixture('home.tar.br')) });
  writeFileSync(join(home, 'secret.key'), JSON.parse(fixture('keys.json').toString()).secretKey, {
    mode: 0o600,
  });
  return home;
}

/** The home has its password, its nodes, its secrets and its log, and its node routes a call. */
export async function expectUpgraded(gateway) {
  await gateway.logIn('/api/auth/login', { password: 'fixture password' });
  const { items: nodes } = await gateway.api('GET', '/mcp-servers');
  expect(nodes.map(({ name }) => name)).toEqual(['厨房', 'Sample', 'Bear']);
  expect(nodes[0].address).toContain('127.0.0.1:9/mcp');
  expect((await gateway.api('GET', '/calls')).items.at(-1)).toMatchObject({ tool: 'light' });

  const agent = (await startEndpoint()).agent('upgraded');
  await gateway.bind(nodes[0], await gateway.addService({ everyday: 'calculator' }));
  await gateway.api('PATCH', `/mcp-servers/${nodes[0].id}`, { address: agent.address });
  await eventually(async () =>
    expect(await agent.hear('calculate', { expression: '6 * 7' })).toContain('42'),
  );
}
