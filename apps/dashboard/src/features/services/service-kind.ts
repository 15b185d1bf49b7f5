import type { FormRulesRecord, UseFormReturnType } from '@mantine/form';
import type { ComponentType } from 'react';
import type { BodyOf, Schemas } from '../../api/client';
import type { Answers } from './needs';
import type { TryRequest } from './requests/request-editor';

export type Service = Schemas['Service'];
export type Definition = Omit<Schemas['NewService'], 'name'> & Partial<Pick<CommonValues, 'secrets'>>;

export interface Marks {
  secretNames: string[];
  plainNames: string[];
}

export interface Replacements {
  /** By the name of each setting that the person has changed. */
  replacements: Record<string, string>;
}

/** What the form holds for a service of any kind. */
export interface CommonValues extends Pick<Service, 'name' | 'description' | 'transport'>, Marks {
  source: 'database' | 'file';
  /** The new keys that were typed, by the name of each setting. */
  secrets: Record<string, string>;
  labels: Record<string, Schemas['Label']>;
}

export interface FieldsProps<Values> {
  form: UseFormReturnType<CommonValues & Values>;
  /** The values as they are saved. */
  stored: Marks & Values;
  settings: Schemas['Setting'][];
  serviceId?: string;
  /** Sends a request that saves nothing, but relies on the `linked` fields as the person saw them. */
  tryOut: <Result>(send: (expected: Record<string, unknown>) => Promise<Result>) => Promise<Result>;
}

/** What the form holds for a draft of any kind. */
export interface CommonDraftValues extends Answers, Marks, Replacements {
  name: string;
  replaces: boolean;
  /** Whether its requests go to the service that has the same API. */
  joins: boolean;
  /** The keys that each node gives for itself, by the id of a need or the name of a setting. */
  nodeKeys: Record<string, Schemas['Label']>;
  keyNodeId: string | null;
  key: string;
  trustedCertificate?: string;
}

export interface DraftFieldsProps<Values> {
  form: UseFormReturnType<CommonDraftValues & Values>;
  draft: Schemas['Draft'];
  template?: Schemas['Template'];
  onTry: TryRequest;
}

export interface SavedStepProps {
  /** As the request that saved it answered, which may hold what is given only once. */
  saved: Service & Pick<Schemas['ServiceDetail'], 'bridgeAddress'>;
  onDone: () => void;
}

/** How one draft is added. `Values` is what its kind adds to the form. */
export interface DraftSetup<Values = object> {
  /** The sentence above the draft's target. With null, neither is shown. */
  targetLabel?: string | null;
  /** Whether its one tool is set up in the form, which leaves no tools to choose. */
  isOneTool?: boolean;
  /** The words of the choice to add it to a service that exists, and whether that is ticked at first. */
  joiningTexts?: (name: string) => { label: string; description?: string };
  joinsByDefault?: boolean;
  /** Whether it may be added without a test, though it comes from a reviewed template. */
  maySkipTest?: boolean;
  /** Whether it can be added only after a test has listed its tools. */
  needsTest?: boolean;
  suggestsOnlyReading?: boolean;
  /** Whether the nodes that bind it share one running program. */
  sharesProgram?: boolean;
  initialValues?: Values;
  validate?: FormRulesRecord<Values>;
  bodyOf?: (values: Values) => Partial<BodyOf<'/api/drafts/test', 'post'>>;
  /** The draft's needs, without those that the kind's own fields cover. */
  needsOf?: (values: Values) => Schemas['Need'][];
  /** The id of a need that comes before `Fields`, since it says where the service is. */
  leadingNeed?: string;
  /** The fields above the needs. */
  Fields?: ComponentType<DraftFieldsProps<Values>>;
  /** The fields below the name. */
  MoreFields?: ComponentType<DraftFieldsProps<Values>>;
  /** For a service that must exist before it can list its tools. It is saved untested, and this step comes before their choice. */
  SavedStep?: ComponentType<SavedStepProps>;
}

/** All that the dashboard knows about one kind of service. `Values` is what its part of the form holds. */
export interface ServiceKind<Values = object, DraftValues = object> {
  /** The values of `transport` that mean this kind. A new service gets the first. */
  transports: Service['transport'][];
  /** The badge on a service's row. */
  labelOf: (service: Service) => string;
  /** Where the service is, in one line. */
  targetOf?: (service: Partial<Service> | Definition) => string;
  /** Whether its tools are listed without contacting it, so that only a call shows that it works. */
  isListedOffline?: boolean;
  /** Whether the tools that are ticked at first are those that only read. */
  suggestsOnlyReading?: (service: Service) => boolean;
  /** What to say while it starts. A kind that has this also shows its output, meanwhile and in its opened row. */
  startingText?: (target: string) => string;
  /** What it still waits for, in a few words. They stand in place of its health, since it has not failed. */
  waitingOf?: (service: Service) => string | undefined;
  /** Buttons below its health, for those who may change it. */
  Actions?: ComponentType<{ service: Service }>;
  /** Offers to turn a failing service of another kind into this kind. The form opens with `values`. */
  conversionOf?: (service: Service) => { label: string; values: Partial<CommonValues & Values> } | undefined;
  /** What to ask when one more node is to use the service. A yes makes that edit. */
  questionOf?: (service: Service) => { label: string; description: string; edit: Definition } | undefined;
  /** An entry above the templates. Choosing it reads `text` as a draft. */
  offer?: () => { name: string; about: string; text: string };
  /** What tells a draft from the others of one text. Without this, its target does. */
  choiceOf?: (draft: Schemas['Draft']) => { badge: string; about: string };
  /** Without this, a draft's form asks only for its name and its needs. */
  setupOf?: (draft: Schemas['Draft']) => DraftSetup<DraftValues>;

  /** The words of the link to an empty form. Without them, nobody adds this kind by hand. */
  addLabel?: () => string;
  isAdminOnly?: boolean;
  valuesOf?: (service: Partial<Service>) => Values;
  /** Without this, the form edits only the name and the description. */
  definitionOf?: (values: CommonValues & Values) => Definition;
  validate?: FormRulesRecord<CommonValues & Values>;
  /** Fields of a definition that mean something only together, such as an address and its key. */
  linked?: string[];
  /** The fields above the description. */
  Fields?: ComponentType<FieldsProps<Values>>;
  /** The fields below the description. */
  MoreFields?: ComponentType<FieldsProps<Values>>;
}

/** Checks a kind against its own values, and then hides their type, so that all kinds fit in one list. */
export const defineKind = <Values, DraftValues = object>(
  kind: ServiceKind<Values, DraftValues>,
): ServiceKind => kind as unknown as ServiceKind;
