import { hash } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/client';
import type { JsonObject } from '../../../../contracts/json.js';
import { Problem } from '../../../../platform/errors/problem.js';
import type { Catalog } from '../../../state/records.js';
import { CALLER_META, passedBuiltInsOf } from '../../../toolset/passed-built-ins.js';
import type { CallOptions, ClientContext, DriverClient, ListedCatalog, Reading } from '../../client.js';
import { ServiceFailure } from '../../failure.js';
import type { Bridges } from '../../bridges/bridges.js';
import type { Link } from '../../bridges/other-replicas.js';
import { catalogOf, type Program, programsIn } from '../../bridges/programs.js';

/** How long a call waits for a program that is starting. */
const CALL_WAIT_MS = 5000;

/** A bridge's sockets belong to `Bridges`, so that no edit, restart or switch of the service closes one. */
export class BridgeClient implements DriverClient {
  private loaded?: Promise<Bridges>;
  private stopListening?: () => void;
  private isClosed = false;

  constructor(private readonly context: ClientContext) {}

  async connect(): Promise<void> {
    const links = await (await this.load()).settledLinksOf(this.context.serviceId);
    if (links.length === 0) throw offline();
  }

  async readCatalog({ isAskedFor, mayForget }: Reading = {}): Promise<ListedCatalog> {
    const bridges = await this.load();
    const { serviceId } = this.context;
    const listings = await bridges.listingsOf(serviceId, isAskedFor);
    if (listings.length === 0) throw offline();
    // Only a person can know that a program which is away will not come back.
    return catalogOf(listings, bridges.storedCatalogOf(serviceId), { keepsAbsent: !mayForget });
  }

  async callTool(tool: Tool, args: JsonObject, options: CallOptions): Promise<JsonObject> {
    const { catalog, meta, node, builtIn } = options;
    const bridges = await this.load();
    const { program, link } = await this.route(bridges, tool.name, catalog);
    const passed = passedBuiltInsOf(tool);
    const params = {
      name: builtIn ?? program.names[tool.name],
      arguments: args,
      // Another Switchboard sees one caller, unless it is told which of our nodes calls.
      _meta: passed && node ? { ...meta, [CALLER_META]: hash('sha256', node.id).slice(0, 16) } : meta,
    };
    return bridges.call(link, params, options);
  }

  /** A bridge that has never connected is only waiting, which needs nobody's attention. */
  setHealth(problem: Problem | undefined): void {
    const { storedNotes, events } = this.context;
    if (problem?.code !== 'bridge_offline' || storedNotes?.()) events.emit('health', problem);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.stopListening?.();
  }

  /** Finds the program that has a tool, and its socket. @throws ServiceFailure */
  private async route(
    bridges: Bridges,
    name: string,
    catalog: Catalog,
  ): Promise<{ program: Program; link: Link }> {
    const { serviceId } = this.context;
    function find(programs: Program[], links: Link[]): { program: Program; link: Link } | undefined {
      const program = programs.find(({ names }) => Object.hasOwn(names, name));
      const link = links.find(({ signature }) => signature === program?.signature);
      return program && link && { program, link };
    }
    const stored = programsIn(catalog);
    const usual = find(stored, bridges.linksOf(serviceId));
    if (usual) return usual;
    const links = await bridges.settledLinksOf(serviceId, CALL_WAIT_MS);
    // An edited program may have connected before its catalog is stored.
    const isAhead = links.some((link) => !stored.some(({ signature }) => signature === link.signature));
    const programs = isAhead
      ? programsIn(catalogOf(await bridges.listingsOf(serviceId), catalog, { keepsAbsent: true }))
      : stored;
    const found = find(programs, links);
    if (!found) throw offline();
    return found;
  }

  /** The sandbox loads every driver to read a paste, and must not load Nest and the database with it. */
  private load(): Promise<Bridges> {
    const { inject, serviceId, events } = this.context;
    return (this.loaded ??= import('../../bridges/bridges.js').then((module) => {
      const bridges = inject(module.Bridges);
      if (!this.isClosed) this.stopListening = bridges.listen(serviceId, () => events.emit('catalogStale'));
      return bridges;
    }));
  }
}

const offline = (): ServiceFailure => new ServiceFailure(new Problem('bridge_offline'), 'unsent');
