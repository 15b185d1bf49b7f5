import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import { type List, listOf } from '../../../platform/http/dto.js';
import type { Principal } from '../../../platform/http/principal.js';
import { Auth, Route } from '../../../platform/http/route.js';
import { listKeyOf, listMeantBy } from './entries.js';
import {
  addedSchema,
  type ContentsDto,
  type ContentsQuery,
  contentsQuerySchema,
  contentsSchema,
  type ItemListDto,
  itemListSchema,
  type ItemsEditDto,
  itemsEditSchema,
  type ItemsQuery,
  itemsQuerySchema,
  type NotebookDto,
  notebookSchema,
  type NotebooksQuery,
  notebooksQuerySchema,
  type OneListDto,
  oneListSchema,
  tickedSchema,
} from './lists.dto.js';
import { ListsRepository } from './lists.repository.js';
import { NotebooksService } from './notebooks.service.js';

/** Lists and notes are what was said at home, and no settings, so their changes are not in the audit log. */
@Controller('api')
export class ListsController {
  constructor(
    private readonly notebooks: NotebooksService,
    private readonly lists: ListsRepository,
  ) {}

  @Get('notebooks')
  @Route(
    'list.read',
    "List the notebooks, each of which holds a node's lists and notes, or an owner's",
    listOf(notebookSchema),
  )
  listNotebooks(
    @Auth() principal: Principal,
    @Query({ schema: notebooksQuerySchema }) query: NotebooksQuery,
  ): Promise<List<NotebookDto>> {
    return this.notebooks.list(principal, query);
  }

  @Post('notebooks/contents')
  @Route(
    'list.read',
    'Count the items and notes that would be deleted with a service, a user or some nodes',
    contentsSchema,
  )
  contents(
    @Auth() principal: Principal,
    @Body({ schema: contentsQuerySchema }) body: ContentsQuery,
  ): Promise<ContentsDto> {
    return this.notebooks.contents(principal, body);
  }

  @Get('lists')
  @Route('list.read', 'Get the items of a list, the open ones first', itemListSchema)
  async items(
    @Auth() principal: Principal,
    @Query({ schema: itemsQuerySchema }) query: ItemsQuery,
  ): Promise<ItemListDto> {
    const notebook = await this.notebooks.find(principal, query.notebook);
    const lists = await this.lists.lists(notebook);
    const list = listMeantBy(
      query.list,
      lists.map((each) => each.name),
    );
    const key = listKeyOf(list);
    const name = key && (lists.find((each) => listKeyOf(each.name) === key)?.name ?? query.list);
    return { ...(await this.lists.items(notebook, list, query)), name, lists };
  }

  @Post('lists/add')
  @Route('list.write', 'Add items to a list, or bring back ticked ones', addedSchema)
  async add(
    @Auth() principal: Principal,
    @Body({ schema: itemsEditSchema }) body: ItemsEditDto,
  ): Promise<object> {
    const notebook = await this.notebooks.find(principal, body.notebook);
    return this.lists.add(
      notebook,
      await this.lists.meantBy(notebook, body.list, { mayBeNew: true }),
      body.items,
    );
  }

  @Post('lists/tick')
  @Route('list.write', 'Tick items off a list', tickedSchema)
  async tick(
    @Auth() principal: Principal,
    @Body({ schema: itemsEditSchema }) body: ItemsEditDto,
  ): Promise<object> {
    const notebook = await this.notebooks.find(principal, body.notebook);
    return this.lists.tick(notebook, await this.lists.meantBy(notebook, body.list), body.items);
  }

  @Delete('lists/ticked')
  @Route('list.write', "Delete a list's ticked items")
  async clearTicked(
    @Auth() principal: Principal,
    @Query({ schema: oneListSchema }) query: OneListDto,
  ): Promise<void> {
    const notebook = await this.notebooks.find(principal, query.notebook);
    await this.lists.clearTicked(notebook, await this.lists.meantBy(notebook, query.list));
  }
}
