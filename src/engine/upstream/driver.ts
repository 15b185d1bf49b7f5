// What a kind of service supplies. Nothing outside a driver asks which kind a service is: it asks the driver.
import type { z } from 'zod';
import type { Lookup } from '../../contracts/placeholders.js';
import type { WebRequest } from '../../contracts/web-request.js';
import type { ConnectionConfig } from '../state/records.js';
import { kindOf, type ServiceKind, serviceKinds } from '../state/service-kind.js';
import type { Answer, Blank } from './blank.js';
import type { ClientContext, DriverClient } from './client.js';
import type { HttpTarget } from './http/http-target.js';
import type { AuthorizationServer, OAuthTarget } from './http/oauth/authorization-server.js';
import type { Value } from './value.js';

export interface Driver<Config extends ConnectionConfig = ConnectionConfig> extends ServiceKind<Config> {
  /** The API and config files take these beside the fields of the other kinds, so each is optional. */
  fields: { [Field in keyof Config]?: z.ZodType<Config[Field] | undefined> };
  /** A definition that has one of these fields, and names no transport, is of this kind. */
  impliedBy: string[];
  /** Its programs connect to us, at an address whose token is the service's. */
  dialsIn?: boolean;
  /**
   * Makes a whole config of what a user gave. A masked secret comes from the stored config, which may be of another kind.
   * @param marked the stored values that were masked only because a person marked them
   * @throws Problem
   */
  revise(
    given: Partial<Config> & Pick<Config, 'transport'>,
    stored: Partial<Config>,
    marked: string[],
  ): Config;
  /** Says where the service is, such as its URL or its command line. */
  targetOf(config: Config): string;
  /** The client must contact nothing until it is used. */
  createClient(config: Config, context: ClientContext): DriverClient;

  /**
   * Hides whatever in the config may be a secret.
   * @param plainNames the headers or variables whose values may be shown
   * @param marked further values to hide
   */
  mask?(config: Config, plainNames: string[], marked: string[]): Config;
  /** Gives the values that a person can replace or mark. Those that are marked as secret reach the client as `secrets`. */
  valuesOf?(config: Config): Value[];
  /** Puts a node's values in place of the placeholders. @throws Problem for a value that does not fit its place */
  fill?(config: Config, lookup: Lookup): Config;
  /** Gives whatever else tells two services with the same target apart. */
  identityOf?(config: Config): unknown;
  /** Gives the fields with which a stored service also has a pasted one's tools, if the two are of one API. */
  join?(stored: Config, pasted: Config): Partial<Config> | undefined;
  /** Gives what a person can still change in a pasted service before it is saved. */
  draftOf?(
    masked: Config,
  ): { hasDocument?: boolean; baseUrl?: string; requests?: WebRequest[] } | Partial<Config>;
  /** Gives the files that hold the service's code. It is restarted when one of them changes. */
  sourcesOf?(config: Config): string[];
  /** Names what runs the service's code on this machine, if the config leaves that open. */
  interpreterOf?(config: Config): string | undefined;
  blanks?: Blanks<Config>;
  localFiles?: LocalFiles<Config>;
  /** A kind that states this must have the fields of an `HttpTarget`. */
  http?: OverHttp<Config>;
}

/** How a kind treats blanks, such as `YOUR_API_KEY` in a pasted config. */
interface Blanks<Config> {
  /** Matches the dotted paths of documents and explanations, in which `<x>` is no blank. */
  prose?: RegExp;
  /** Says whether a text only looks like a blank, and must stay. The config may be invalid. */
  isKept?(config: Partial<Config>, blank: Pick<Blank, 'path' | 'text' | 'variable'>): boolean;
  /** Puts the answers in place of their blanks, for a kind where they cannot go in as they are. */
  fill?(config: Config, answers: Answer[]): Config;
}

/** What a kind states if it names files on this machine. */
interface LocalFiles<Config> {
  /** These fields hold paths, which a pasted config does not know. */
  fields: string[];
  /** These fields give the owner's variables to one program, so a paste of another program does not keep them. */
  trustFields: string[];
  /** Gives the fields that an entry gets from the config file in which it stands. */
  fromFile(given: Partial<Config>, file: { path: string; inheritsEnv: boolean }): Partial<Config>;
  /** Gives the fields that an entry must state, because its file would otherwise supply others. */
  toFile(config: Config): object;
  /** Names the `.env` file whose variables a backup takes along. */
  envFileOf(config: Config): string | undefined;
  /** Gives the config for a machine that may lack those files, from the backup's variables and its config file's path. */
  relocate(config: Config, variables: Record<string, string>, configFile?: string): Config;
}

/** The origins to which a service's secrets are sent. */
export interface Hosts {
  service?: string;
  /** This host gets an OAuth client's secret. */
  provider?: string;
  /** This host serves the service's description, and gets any values of a node that stand in its URL. */
  document?: string;
}

/** What a kind states if it is reached over HTTP. */
interface OverHttp<Config> {
  /** These fields, besides `auth`, may hold secrets that are sent to the service. */
  secretFields: string[];
  hostsOf(config: Config, ownerId: string): Hosts | Promise<Hosts>;
  /** Gives the origin that calls really go to, for a kind that may learn it only with its catalog. */
  knownOriginOf?(config: Config, notes: unknown): string | undefined;
  /** @param notes those of the service's stored catalog */
  findAuthorizationServer(config: Config & OAuthTarget, notes: unknown): Promise<AuthorizationServer>;
}

/** The kinds' fields, by name. */
export const driverFields: Record<string, z.ZodType> = {};

/** Only `registerDriver` adds to the list of kinds, so each of them is a whole driver. */
export const drivers = serviceKinds as Driver[];
export const driverOf = kindOf as (config: ConnectionConfig) => Driver;

/** Call this before any definition is read, since the schemas are built once, at their first use. */
export function registerDriver<Config extends ConnectionConfig>(driver: Driver<Config>): void {
  const fields = driver.fields as typeof driverFields;
  // The API has one flat object for all kinds, so a name must mean the same in each of them.
  const conflict =
    driver.transports.find((name) => drivers.some(({ transports }) => transports.includes(name))) ??
    Object.keys(fields).find((name) => name in driverFields && driverFields[name] !== fields[name]);
  if (conflict) throw new Error(`Another driver has given "${conflict}" another meaning`);
  Object.assign(driverFields, fields);
  serviceKinds.push(driver);
}

/** Gives a service's URL, headers and sign-in, if its kind is reached over HTTP. */
export const httpTargetOf = (config: ConnectionConfig): HttpTarget | undefined =>
  driverOf(config).http && (config as ConnectionConfig & HttpTarget);

/** @param notes those of the service's stored catalog */
export function authorizationServerOf(
  config: ConnectionConfig & OAuthTarget,
  notes: unknown,
): Promise<AuthorizationServer> {
  const { http } = driverOf(config);
  if (!http) throw new Error(`The transport ${config.transport} has no sign-in`);
  return http.findAuthorizationServer(config, notes);
}
