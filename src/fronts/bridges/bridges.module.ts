import { Module } from '@nestjs/common';
import { Bridges } from '../../engine/upstream/drivers/bridge/bridges.js';
import { OtherReplicas } from '../../engine/upstream/drivers/bridge/other-replicas.js';
import { BridgeServer } from './bridge-server.js';

@Module({ providers: [BridgeServer, Bridges, OtherReplicas] })
export class BridgesModule {}
