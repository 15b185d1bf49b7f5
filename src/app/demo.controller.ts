import { Controller, Optional, Post } from '@nestjs/common';
import { Problem } from '../platform/errors/problem.js';
import { Route } from '../platform/http/route.js';
import { Demo, type DemoCallDto, demoCallSchema } from './demo.js';

@Controller('api/demo')
export class DemoController {
  constructor(@Optional() private readonly demo?: Demo) {}

  @Post('call')
  @Route('config.write', 'Make the simulated speaker call a tool. Only the demo has one', demoCallSchema)
  speak(): Promise<DemoCallDto> {
    if (!this.demo) throw new Problem('route_not_found');
    return this.demo.speak();
  }

  @Post('door')
  @Route('config.write', 'Make the simulated speaker ask for what needs approval', demoCallSchema)
  askForDoor(): Promise<DemoCallDto> {
    if (!this.demo) throw new Problem('route_not_found');
    return this.demo.askForDoor();
  }
}
