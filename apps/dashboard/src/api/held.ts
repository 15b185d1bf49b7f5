import { isRecord } from '../../../../src/contracts/json';
import { type AskedQuestion, QUESTION_META } from '../../../../src/contracts/question';
import { ANSWER_MS, type Held, HELD_META } from '../../../../src/contracts/rules';
import type { Schemas } from './client';

type Result = Schemas['CallResult'];

/** Set if a rule has held the call for a person. */
export const heldIn = ({ _meta }: Result): Held | undefined =>
  isRecord(_meta) ? (_meta[HELD_META] as Held | undefined) : undefined;

/** Set if the service has asked a question, and waits for the answer. */
export const questionIn = ({ _meta }: Result): AskedQuestion | undefined =>
  isRecord(_meta) ? (_meta[QUESTION_META] as AskedQuestion | undefined) : undefined;

/** For a person's own click, which can come sooner than the gateway takes a model's word for it. Each early try starts that wait again. */
export async function sendConfirmation(
  { tool, ticket }: Held,
  call: (name: string, args: Record<string, unknown>) => Promise<Result>,
): Promise<Result> {
  for (;;) {
    const result = await call(tool, { ticket });
    if (heldIn(result)?.ticket !== ticket) return result;
    await new Promise((resolve) => setTimeout(resolve, ANSWER_MS));
  }
}
