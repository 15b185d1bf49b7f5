import { ListOrdered } from 'lucide-react';
import type { ReactNode } from 'react';
import { MAX_STEPS } from '../../../../../src/contracts/routine';
import type { Schemas } from '../../api/client';
import { useNode, useToolset } from '../../api/node-queries';
import { useUser } from '../../api/user';
import { t } from '../../language';
import { SmallButton } from '../../parts/buttons';
import { argumentsOf, originOf } from '../activity/logged-call';
import { addRoutine } from './routine-dialogs';
import { canBeStep, stepOf } from './step-tools';

/** A longer pause between two calls means that the earlier one belongs to another occasion. */
const PAUSE_MS = 10 * 60_000;

/**
 * Starts a routine from what one speaker has just done. That is the speaker of the newest call that was made directly
 * and succeeded.
 * @param calls newest first
 */
export function RoutineFromCalls({ calls }: { calls: Schemas['Call'][] }): ReactNode {
  const { mayAct } = useUser();
  const direct = calls.filter(
    ({ outcome, serviceId, runId, front }) => outcome === 'ok' && serviceId && !runId && front !== 'schedule',
  );
  const nodeId = (mayAct && direct[0]?.nodeId) || '';
  const node = useNode(nodeId).data;
  const own = useToolset(nodeId).data?.origins;
  const inChat = useToolset(nodeId, 'openai').data?.origins;
  if (!node || !own || !inChat) return null;

  const found = direct.flatMap((call) => {
    const origin = call.nodeId === nodeId ? originOf(call, own, inChat) : undefined;
    if (!origin || !canBeStep(origin)) return [];
    const { arguments: args, isIncomplete } = argumentsOf(call);
    return { step: stepOf(origin, args), isIncomplete, at: Date.parse(call.at) };
  });
  const pause = found.findIndex(({ at }, index) => (found[index - 1]?.at ?? at) - at > PAUSE_MS);
  const steps = found
    .slice(0, pause < 0 ? undefined : pause)
    .slice(0, MAX_STEPS)
    .toReversed();
  return (
    steps.length > 0 && (
      <SmallButton
        w="fit-content"
        leftSection={<ListOrdered size={14} />}
        onClick={() => addRoutine(node, steps)}
      >
        {t('Make a routine from these calls')}
      </SmallButton>
    )
  );
}
