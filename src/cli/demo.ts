import { rmSync } from 'node:fs';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startGateway } from '../gateway/gateway.js';
import { announce } from '../reporting/log.js';
import { Settings } from '../settings/settings.js';
import { SimulatedEndpoint } from '../simulator/endpoint.js';
import { startExampleService } from '../simulator/example-service.js';
import { type StartFlags, withFlags } from './start.js';
import { runUntilSignal } from './until-signal.js';

export async function demo(flags: StartFlags): Promise<void> {
  const home = await mkdtemp(join(tmpdir(), 'switchboard-demo-'));
  process.on('exit', () => rmSync(home, { recursive: true, force: true }));
  const speaker = (await SimulatedEndpoint.start('cloud')).agent('kitchen');
  const service = await startExampleService();
  const config = join(home, 'config.json');
  await writeFile(
    config,
    JSON.stringify({ mcpEndpoint: speaker.address, mcpServers: { home: { url: service.url } } }),
  );

  // The user's own database and endpoints stay out of it.
  const { SWITCHBOARD_HOST, SWITCHBOARD_PORT } = process.env;
  const gateway = await startGateway(
    new Settings(
      withFlags({ SWITCHBOARD_HOME: home, SWITCHBOARD_HOST, SWITCHBOARD_PORT }, { ...flags, config }),
    ),
  );
  runUntilSignal(() => gateway.stop());

  announce(`The simulated speaker sees: ${(await speaker.listed()).map((tool) => tool.name).join(', ')}`);
  announce(
    `It calls set_light and hears: ${await speaker.hear('set_light', { room: 'kitchen', percent: 80 })}`,
  );
  announce(`It calls list_lights and hears: ${await speaker.hear('list_lights')}`);
  announce(`Switchboard is running at ${gateway.url}`);
}
