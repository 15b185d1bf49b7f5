import { Module } from '@nestjs/common';
import { Bridges } from '../../engine/upstream/bridges/bridges.js';
import { OtherReplicas } from '../../engine/upstream/bridges/other-replicas.js';
import { BridgeServer } from './bridge-server.js';

@Module({ providers: [BridgeServer, Bridges, OtherReplicas] })
export class BridgesModule {}
