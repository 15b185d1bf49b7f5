import { useForm, type UseFormInput, type UseFormReturnType } from '@mantine/form';
import { useEffect, useEffectEvent, useState } from 'react';
import { ApiError, refresh } from '../api/client';
import { isRecord, isSame } from './json';

type Fields = Record<string, unknown>;

interface EditOptions<Stored, Values extends object, Body> extends Pick<
  UseFormInput<Values>,
  'validate' | 'onValuesChange'
> {
  /** The thing as the gateway last gave it. */
  stored: Stored;
  toValues: (stored: Stored) => Values;
  /** Changes that the form starts with. */
  initial?: Partial<Values>;
  /** Gives the fields under the names that they have in `stored`. By default, the values are sent as they are. */
  toBody?: (values: Values) => Body;
  /** Fields that belong together, such as an address and its key. Sending one checks all of them for conflicts. */
  linked?: string[];
}

interface Edit<Stored, Values extends object, Body> {
  form: UseFormReturnType<Values>;
  isUnsaved: boolean;
  /** Sends the fields that were changed. */
  patch: (send: (body: Partial<Body> & { expected: Fields }) => Promise<Stored>) => Promise<Stored>;
  /** Sends all fields, for a route that replaces the whole. */
  put: (send: (body: Body & { expected: Fields }) => Promise<Stored>) => Promise<Stored>;
  /** For a request that saves nothing, but relies on the linked fields as they were seen. */
  tryOut: <Result>(send: (expected: Fields) => Promise<Result>) => Promise<Result>;
}

const differences = <T extends object>(edited: T, original: T): Partial<T> =>
  Object.fromEntries(
    Object.entries(edited).filter(([key, value]) => !isSame(value, original[key as keyof T])),
  ) as Partial<T>;

/** A three-way merge: applies my changes to their version key by key, so that their other changes stay. */
function merge(theirs: unknown, mine: unknown, base: unknown = {}): unknown {
  if (!isRecord(theirs) || !isRecord(mine) || !isRecord(base)) return mine;
  const changed = Object.keys({ ...base, ...mine }).filter((key) => !isSame(mine[key], base[key]));
  const kept = Object.entries(theirs).filter(([key]) => !changed.includes(key));
  const own = changed
    .filter((key) => key in mine)
    .map((key) => [key, merge(theirs[key], mine[key], base[key])]);
  return Object.fromEntries([...kept, ...own]);
}

/**
 * A form for something that others may change too. While untouched, it shows their changes.
 * A save includes the last seen value of each field that it sends. If the gateway finds a conflict,
 * the form keeps what was typed, for the person to save again.
 */
export function useEditForm<Stored extends object, Values extends object, Body extends object = Values>({
  stored,
  toValues,
  initial,
  toBody = (values) => values as object as Body,
  linked = [],
  ...options
}: EditOptions<Stored, Values, Body>): Edit<Stored, Values, Body> {
  const [seen, setSeen] = useState(stored);
  const [hasConflict, setConflict] = useState(false);
  const form = useForm<Values>({ initialValues: { ...toValues(stored), ...initial }, ...options });
  const isUnsaved = !isSame(form.values, toValues(seen));

  /** Shows a newer version, with what was typed since `since` on top of it. */
  function rebase(version: Stored, since: Values): void {
    const values = merge(toValues(version), form.getValues(), since) as Values;
    if (!isSame(values, form.getValues())) form.setValues(values);
    setSeen(version);
    setConflict(false);
  }

  const follow = useEffectEvent(() => {
    if (!isSame(stored, seen) && (hasConflict || !isUnsaved)) rebase(stored, toValues(seen));
  });
  useEffect(() => follow(), [stored, hasConflict]);

  async function relyingOn<Result>(
    fields: string[],
    send: (expected: Fields) => Promise<Result>,
  ): Promise<Result> {
    try {
      return await send(Object.fromEntries(fields.map((key) => [key, (seen as Fields)[key] ?? null])));
    } catch (error) {
      if (error instanceof ApiError && error.problem.code === 'edit_conflict')
        await refresh().then(() => setConflict(true));
      throw error;
    }
  }

  async function save<Sent extends object>(
    body: Sent,
    send: (body: Sent & { expected: Fields }) => Promise<Stored>,
  ): Promise<Stored> {
    const submitted = form.getValues();
    const fields = [...Object.keys(body), ...(linked.some((key) => key in body) ? linked : [])];
    const saved = await relyingOn(fields, (expected) => send({ ...body, expected }));
    rebase(saved, submitted);
    return saved;
  }

  return {
    form,
    isUnsaved,
    patch: (send) => save(differences(toBody(form.getValues()), toBody(toValues(seen))), send),
    put: (send) => save(toBody(form.getValues()), send),
    tryOut: (send) => relyingOn(linked, send),
  };
}
