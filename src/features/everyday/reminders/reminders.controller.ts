import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { type List, listOf } from '../../../platform/http/dto.js';
import type { Principal } from '../../../platform/http/principal.js';
import { Auth, Route } from '../../../platform/http/route.js';
import { type CallResultDto, callResultSchema } from '../../tools/tools.dto.js';
import {
  type NewLaterCallDto,
  newLaterCallSchema,
  type NewReminderDto,
  newReminderSchema,
  type ReminderDto,
  type ReminderEditDto,
  reminderEditSchema,
  type ReminderQuery,
  reminderQuerySchema,
  reminderSchema,
} from './reminders.dto.js';
import { RemindersService } from './reminders.service.js';

/** Reminders are what was said at home, and no settings, so their changes are not in the audit log. */
@Controller('api/reminders')
export class RemindersController {
  constructor(private readonly reminders: RemindersService) {}

  @Get()
  @Route(
    'reminder.read',
    'List the reminders and the calls for later, the soonest first',
    listOf(reminderSchema),
  )
  list(
    @Auth() principal: Principal,
    @Query({ schema: reminderQuerySchema }) query: ReminderQuery,
  ): Promise<List<ReminderDto>> {
    return this.reminders.list(principal, query);
  }

  @Post()
  @Route('reminder.write', 'Set a reminder for a node', reminderSchema, 201)
  create(
    @Auth() principal: Principal,
    @Body({ schema: newReminderSchema }) body: NewReminderDto,
  ): Promise<ReminderDto> {
    return this.reminders.create(principal, body);
  }

  @Post('calls')
  @Route(
    'reminder.write',
    "Set one of a node's tools or routines for later, as `run_later` does",
    callResultSchema,
  )
  createCall(
    @Auth() principal: Principal,
    @Body({ schema: newLaterCallSchema }) body: NewLaterCallDto,
  ): Promise<CallResultDto> {
    return this.reminders.createCall(principal, body);
  }

  @Patch(':id')
  @Route('reminder.write', 'Change a reminder', reminderSchema)
  update(
    @Auth() principal: Principal,
    @Param('id') id: string,
    @Body({ schema: reminderEditSchema }) body: ReminderEditDto,
  ): Promise<ReminderDto> {
    return this.reminders.update(principal, id, body);
  }

  @Delete(':id')
  @Route('reminder.write', 'Cancel a reminder or a call for later')
  delete(@Auth() principal: Principal, @Param('id') id: string): Promise<void> {
    return this.reminders.delete(principal, id);
  }
}
