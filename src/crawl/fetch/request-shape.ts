import type { HttpRequest } from '../../http/exchange.js';
import type { RequestShape } from '../../task/crawl-task.js';

type Shape = Pick<HttpRequest, 'method' | 'headers' | 'body'>;

/** The method, headers and body that a seed or a rule asks for. A body makes it a POST. */
export function shapeOf({ method, headers, form, json }: RequestShape): Shape {
  if (form) return withBody(method, headers, 'application/x-www-form-urlencoded', new URLSearchParams(form).toString());
  if (json !== undefined) return withBody(method, headers, 'application/json', JSON.stringify(json));
  return { method: method?.toUpperCase(), headers: headers && lowerCaseNames(headers) };
}

function withBody(method: string | undefined, headers: Shape['headers'], type: string, body: string): Shape {
  return {
    method: method?.toUpperCase() ?? 'POST',
    headers: { 'content-type': type, ...lowerCaseNames(headers ?? {}) },
    body,
  };
}

export function lowerCaseNames(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), String(value)]));
}
