import type { Request } from 'express';
import ipaddr from 'ipaddr.js';
import { withoutMarks } from '../../contracts/marks.js';
import { Problem } from '../errors/problem.js';

/** Drops what copying brings along: spaces, quotes and invisible characters. */
export const tidy = (pasted: string): string =>
  pasted.replace(/\p{Cf}/gu, '').replace(/^[\s"'`“”‘’]+|(?<![\s"'`“”‘’])[\s"'`“”‘’]+$/g, '');

const isUrl = (text: string, scheme: RegExp): boolean => scheme.test(text) && URL.canParse(text);

/** Checks an endpoint address. What comes back is dialled untouched. */
export function parseAddress(pasted: string, field = 'address'): string {
  const address = tidy(pasted);
  if (/^https?:\/\//i.test(address)) throw new Problem('address_is_service_url', {}, field);
  if (
    /<[^<>]*>|请填写|你的|your[-_ ]?(mcp|token|endpoint)|(token=(x{3,}|\.{3}|…)|[-_ ](cua[-_ ]ban|vao[-_ ]day))$/i.test(
      withoutMarks(address),
    )
  ) {
    throw new Problem('address_placeholder', {}, field);
  }
  if (!isUrl(address, /^wss?:\/\/[^\s#]+$/i) || address.endsWith('token='))
    throw new Problem('address_malformed', {}, field);
  return address;
}

export function parseServiceUrl(pasted: string, field = 'url'): string {
  const url = tidy(pasted);
  if (/^wss?:\/\//i.test(url)) throw new Problem('url_is_endpoint_address', {}, field);
  if (/^[^/?]*(\/\/[^/?]*)?\{\{ ?(node|var|credential)\./.test(url))
    throw new Problem('placeholder_misplaced', {}, field);
  if (!isUrl(url, /^https?:\/\/\S+$/i)) throw new Problem('url_malformed', {}, field);
  return url;
}

/** Where a browser on this machine finds a server that listens there. */
export function urlOf(host: string, port: number): string {
  const name = host === '0.0.0.0' || host === '::' ? 'localhost' : host.includes(':') ? `[${host}]` : host;
  return `http://${name}:${port}`;
}

/** Behind a trusted proxy, it is the one that the proxy names. Empty if that is no address. */
export const clientAddressOf = ({ ip = '' }: Request): string => {
  // Some proxies add the port.
  const address = ip.replace(/^([\d.]+):\d+$|^\[(.+)\](:\d+)?$/, '$1$2');
  return ipaddr.isValid(address) ? ipaddr.process(address).toString() : '';
};
