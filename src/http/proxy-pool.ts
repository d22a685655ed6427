export interface ProxyHealth {
  /** Without its password. */
  proxy: string;
  requests: number;
  failures: number;
  /** Whether it is left out of the rotation just now. */
  resting: boolean;
  lastError?: string;
}
