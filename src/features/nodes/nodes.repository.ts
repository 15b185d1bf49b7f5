import { Injectable } from '@nestjs/common';
import type { NodeRecord } from '../../engine/state/records.js';
import { Registry } from '../../engine/state/registry.js';
import { Database } from '../../platform/database/database.js';
import { Problem } from '../../platform/errors/problem.js';
import { parseAddress } from '../../platform/http/addresses.js';
import { unmaskUrl } from '../../platform/secrets/masking.js';
import { Sealer } from '../../platform/secrets/sealer.js';
import { addressColumns, type AddressedNode, saveAddresses } from './provisioning.js';

export interface NodeInput extends Partial<Pick<NodeRecord, 'dialect' | 'maxReplyBytes' | 'deadlineMs'>> {
  name: string;
  description?: string;
  /** Null or empty takes the address away. */
  address?: string | null;
}

/** Writes nodes. Reads go to the registry. */
@Injectable()
export class NodesRepository {
  constructor(
    private readonly database: Database,
    private readonly sealer: Sealer,
    private readonly registry: Registry,
  ) {}

  async create(input: NodeInput): Promise<NodeRecord> {
    const { id } = await this.database.node.create({
      data: { ...(await this.columns(input)), name: input.name },
    });
    await this.registry.announce({ nodeIds: [id] });
    return this.registry.node(id);
  }

  async update(id: string, input: Partial<NodeInput>): Promise<NodeRecord> {
    await this.database.node.update({
      where: { id },
      data: await this.columns(input, this.registry.node(id)),
    });
    await this.registry.announce({ nodeIds: [id] });
    return this.registry.node(id);
  }

  async saveAddresses(nodes: AddressedNode[]): Promise<void> {
    await saveAddresses(this.database, this.sealer, nodes);
    await this.registry.announce({ nodeIds: nodes.map((node) => node.id) });
  }

  /** Nodes without an address stay disabled. */
  setEnabled(ids: string[], isEnabled: boolean): Promise<void> {
    return this.write(ids, `UPDATE nodes SET "isEnabled" = $2 AND address IS NOT NULL`, isEnabled);
  }

  restart(ids: string[]): Promise<void> {
    return this.write(ids, 'UPDATE nodes SET restarts = restarts + 1');
  }

  delete(ids: string[]): Promise<void> {
    return this.write(ids, 'DELETE FROM nodes');
  }

  /** The ids travel as one array, since a statement holds only so many parameters. */
  private async write(nodeIds: string[], statement: string, ...values: unknown[]): Promise<void> {
    await this.database.pool.query(`${statement} WHERE id = ANY($1)`, [nodeIds, ...values]);
    await this.registry.announce({ nodeIds });
  }

  private async columns(
    { address, ...fields }: Partial<NodeInput>,
    stored?: NodeRecord,
  ): Promise<Partial<NodeInput> & { addressHash?: string | null; isEnabled?: false }> {
    const { name } = fields;
    if (name && name !== stored?.name && (await this.database.node.count({ where: { name } }))) {
      throw new Problem('name_taken', { name }, 'name');
    }
    if (address === undefined) return fields;
    if (!address?.trim()) return { ...fields, address: null, addressHash: null, isEnabled: false };

    const columns = addressColumns(this.sealer, unmaskUrl(parseAddress(address), stored?.address, 'address'));
    const holder = await this.database.node.findUnique({ where: { addressHash: columns.addressHash } });
    if (holder && holder.id !== stored?.id)
      throw new Problem('address_taken', { name: holder.name }, 'address');
    return { ...fields, ...columns };
  }
}
