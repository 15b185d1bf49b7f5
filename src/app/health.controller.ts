import { Controller, Get } from '@nestjs/common';
import { z } from 'zod';
import { Database } from '../platform/database/database.js';
import { Route } from '../platform/http/route.js';

const okSchema = z.object({ status: z.literal('ok') });
type Ok = z.infer<typeof okSchema>;

@Controller()
export class HealthController {
  private readonly ping = (): Promise<unknown> => this.database.pool.query('SELECT 1');

  constructor(private readonly database: Database) {}

  @Get('healthz')
  @Route('public', 'Whether the process is alive', okSchema)
  alive(): Ok {
    return { status: 'ok' };
  }

  @Get('readyz')
  @Route('public', 'Whether the gateway has started and its database answers or sleeps', okSchema)
  async ready(): Promise<Ok> {
    await this.database.sleep.runChore(this.ping);
    return { status: 'ok' };
  }
}
