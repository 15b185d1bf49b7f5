import { Injectable } from '@nestjs/common';
import type { Request } from 'express';
import { bridgeAddressOf } from '../../contracts/bridge.js';
import { OwnAddress } from '../../engine/state/own-address.js';
import { driverOf } from '../../engine/upstream/driver.js';
import { hashToken, newToken } from '../../engine/upstream/bridges/tokens.js';
import { Problem } from '../../platform/errors/problem.js';
import type { Principal } from '../../platform/http/principal.js';
import type { ServiceDetailDto } from './services.dto.js';
import { ServicesRepository } from './services.repository.js';

/** Makes the address that a bridge dials. Only its token's hash is stored, so it is shown once. */
@Injectable()
export class BridgeAddresses {
  constructor(
    private readonly repository: ServicesRepository,
    private readonly address: OwnAddress,
  ) {}

  /** Adds its first address to a service that was just saved, if it is a bridge. */
  async addTo(principal: Principal, service: ServiceDetailDto, request: Request): Promise<ServiceDetailDto> {
    const isNew = driverOf(service).dialsIn && !service.hasBridgeAddress;
    return isNew
      ? { ...service, hasBridgeAddress: true, ...(await this.replace(principal, service.id, request)) }
      : service;
  }

  /** The sockets of the former address are closed. @throws Problem */
  async replace(principal: Principal, id: string, request: Request): Promise<{ bridgeAddress: string }> {
    const { definition } = await this.repository.findOwn(principal, id);
    if (!driverOf(definition).dialsIn) throw new Problem('not_a_bridge');
    const token = newToken();
    await this.repository.setChoices(id, { tokenHash: hashToken(token) });
    return { bridgeAddress: bridgeAddressOf(this.address.invitationBase(request), token) };
  }
}
