import { type DynamicModule, Global, Module } from '@nestjs/common';
import { Announcer } from './cluster/announcer.js';
import { DistributedLock } from './cluster/distributed-lock.js';
import { LeaseTable } from './cluster/lease-table.js';
import { Leases } from './cluster/leases.js';
import { Ownership } from './cluster/ownership.js';
import { PeerCalls } from './cluster/peer-calls.js';
import { Peers } from './cluster/peers.js';
import { SoleOwner } from './cluster/sole-owner.js';
import { Database, type Storage } from './database/database.js';
import { Sealer } from './secrets/sealer.js';
import { Settings } from './settings/settings.js';
import { systemClock } from './time.js';

@Global()
@Module({})
export class PlatformModule {
  static with(settings: Settings, { database, sealer }: Storage): DynamicModule {
    const { databaseUrl } = settings;
    const ownershipWith = (peers: Peers): Ownership =>
      databaseUrl
        ? new Leases(new LeaseTable(databaseUrl, database.schema), peers, systemClock)
        : new SoleOwner(settings);
    const providers = [
      { provide: Settings, useValue: settings },
      { provide: Database, useValue: database },
      { provide: Sealer, useValue: sealer },
      { provide: Ownership, useFactory: ownershipWith, inject: [Peers] },
      DistributedLock,
      Peers,
      PeerCalls,
      Announcer,
    ];
    return { module: PlatformModule, providers, exports: providers };
  }
}
