import { useRef, useState } from 'react';
import { ANSWER_MS } from '../../../../../src/contracts/rules';
import { api, byId, dataOf, type Schemas } from '../../api/client';
import { heldIn, questionIn, sendConfirmation } from '../../api/held';
import { isSame } from '../../parts/json';
import type { QuestionReply } from './question-form';

type Arguments = Record<string, unknown>;
type Result = Schemas['CallResult'];

export interface Outcome {
  tool: string;
  args: Arguments;
  /** When it was sent, by `performance.now`. */
  at: number;
  result: Result;
  ms: number;
  /** As the service gave it, and not as an endpoint gets it. */
  isWhole: boolean;
  /** Whether the result repeats a question, because its answer was not valid. */
  isAskedAgain: boolean;
}

export interface Trial {
  outcome?: Outcome;
  ruling?: Schemas['Ruling'];
  /** Runs the tool. The button `check` only asks what the rules would do. */
  submit: (tool: string, args: Arguments, button: string) => Promise<void>;
  /** Shows the result of a call that was sent by another route. */
  show: (call: Pick<Outcome, 'tool' | 'args'>, running: Promise<Result>) => Promise<void>;
  /** Takes the outcome's ticket to the built-in tool that it is for, with the reply if it is a question's. */
  goOn: (reply?: QuestionReply) => Promise<void>;
  /** A verdict holds only for what was checked. A result stays, since the next call may need something from it. */
  dropRuling: () => void;
  clear: () => void;
}

/** The calls that a person makes by hand, and what came of the last one. */
export function useTrial(nodeId: string, as: 'service' | 'endpoint' = 'service'): Trial {
  const [outcome, setOutcome] = useState<Outcome>();
  const [ruling, setRuling] = useState<Schemas['Ruling']>();
  const edits = useRef(0);

  const send = (name: string, args: Arguments): Promise<Result> =>
    dataOf(
      api.POST('/api/mcp-servers/{id}/call', {
        params: { path: { id: nodeId }, query: { as } },
        body: { name, arguments: args },
      }),
    );

  const show: Trial['show'] = async ({ tool, args }, running) => {
    const at = performance.now();
    const result = await running;
    const ms = Math.round(performance.now() - at);
    const question = questionIn(result);
    setOutcome((last) => {
      const isAskedAgain = Boolean(question && last && isSame(question, questionIn(last.result) ?? null));
      return { tool, args, at, result, ms, isWhole: as === 'service', isAskedAgain };
    });
  };

  async function submit(tool: string, args: Arguments, button: string): Promise<void> {
    if (button !== 'check') return show({ tool, args }, send(tool, args));
    const body = { name: tool, arguments: args };
    const editsBefore = edits.current;
    const checked = await dataOf(api.POST('/api/mcp-servers/{id}/check', { ...byId(nodeId), body }));
    if (edits.current === editsBefore) setRuling(checked);
  }

  async function goOn(reply?: QuestionReply): Promise<void> {
    if (!outcome) return;
    const [held, question] = [heldIn(outcome.result), questionIn(outcome.result)];
    if (held?.verdict === 'confirm') return show(outcome, sendConfirmation(held, send));
    if (held) return show(outcome, send(held.tool, { ticket: held.ticket }));
    if (!question) return;
    // The gateway repeats the question after an early answer, which would look like an invalid one.
    const waitMs = outcome.at + outcome.ms + ANSWER_MS + 50 - performance.now();
    if (reply && 'answer' in reply) await new Promise((resolve) => setTimeout(resolve, waitMs));
    return show(outcome, send(question.tool, { ticket: question.ticket, ...reply }));
  }

  return {
    outcome,
    ruling,
    submit,
    show,
    goOn,
    dropRuling() {
      edits.current++;
      setRuling(undefined);
    },
    clear() {
      setOutcome(undefined);
      setRuling(undefined);
    },
  };
}
