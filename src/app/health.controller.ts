import { Controller, Get } from '@nestjs/common';
import { z } from 'zod';
import { Database } from '../platform/database/database.js';
import { Open, Route } from '../platform/http/conventions.js';

const okSchema = z.object({ status: z.literal('ok') });
type Ok = z.infer<typeof okSchema>;

@Controller()
export class HealthController {
  constructor(private readonly database: Database) {}

  @Get('healthz')
  @Open()
  @Route('Whether the process is alive', okSchema)
  alive(): Ok {
    return { status: 'ok' };
  }

  @Get('readyz')
  @Open()
  @Route('Whether the gateway has started and its database answers', okSchema)
  async ready(): Promise<Ok> {
    await this.database.pool.query('SELECT 1');
    return { status: 'ok' };
  }
}
