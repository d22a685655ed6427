import { getPublicSuffix } from 'tough-cookie';

/** The registered domain: `example.co.uk` for `news.example.co.uk`. An address or a bare name is its own. */
export function domainOf({ hostname }: URL): string {
  return getPublicSuffix(hostname, { allowSpecialUseDomain: true, ignoreError: true }) ?? hostname;
}
