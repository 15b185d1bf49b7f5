import type { Service, ServiceKind } from '../service-kind';
import { bridge } from './bridge';
import { everyday } from './everyday';
import { program } from './program';
import { remote } from './remote';
import { routines } from './routines';
import { web } from './web';

export const KINDS = [remote, web, program, bridge, everyday, routines];

/** A kind that is not in the list is shown by the name of its transport. */
export const kindOf = ({ transport }: { transport: string }): ServiceKind =>
  KINDS.find(({ transports }) => transports.some((each) => each === transport)) ?? {
    transports: [],
    labelOf: () => transport,
  };

export const targetOf = (service: Service): string => kindOf(service).targetOf?.(service) ?? '';
