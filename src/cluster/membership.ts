// Who is in the cluster: each master and node keeps its own entry fresh.
import { randomBytes } from 'node:crypto';
import { messageOf, RunError } from '../errors.js';
import { type RedisConnection, ROOT } from './connection.js';
import { BEAT, LIST } from './lua/cluster-members.js';
import type { NodeStatus } from './node-status.js';

const MEMBERS = `${ROOT}:roster`;
const LONGEST_BEAT_MS = 2000;
const BEATS_PER_LEASE = 5;

export interface Profile {
  status: NodeStatus;
  /** Equal for those who share it: a node's data folder, or a master's job store. */
  home: string;
  /** It takes no more work. */
  leaving?: boolean;
}

export interface Member extends Profile {
  /** Tells this process from others that have had its name. */
  id: string;
  /** It is connected, and not yet lost. */
  present: boolean;
}

export interface Applicant {
  /** With `exact`, no other will do. Otherwise a number is added if it is taken. */
  name: string;
  exact?: boolean;
  describe(name: string): Profile;
  /** It was silent for so long that another process took its name. */
  onReplaced(): void;
}

export class ClusterMembership {
  readonly id = randomBytes(8).toString('hex');
  name = '';
  private readonly channel = `${ROOT}:node:${this.id}`;
  private timer?: NodeJS.Timeout;
  private beating = false;

  static async join(connection: RedisConnection, applicant: Applicant): Promise<ClusterMembership> {
    const membership = new ClusterMembership(connection, applicant);
    await connection.listen(membership.channel);
    for (let number = 1; ; number++) {
      membership.name = number === 1 ? applicant.name : `${applicant.name}-${number}`;
      if (await membership.publish(applicant.describe(membership.name))) break;
      if (applicant.exact)
        throw new RunError(`A node named ${membership.name} is running already. Give another --name.`);
    }
    const everyMs = Math.min(LONGEST_BEAT_MS, connection.settings.leaseMs / BEATS_PER_LEASE);
    membership.timer = setInterval(() => void membership.beat(), everyMs);
    return membership;
  }

  private constructor(
    private readonly connection: RedisConnection,
    private readonly applicant: Applicant,
  ) {}

  /** By name. */
  async members(): Promise<Member[]> {
    const entries = await this.connection.run<[string, number, number][]>(LIST, { members: MEMBERS });
    const members = entries.map(([text, lost, present]): Member => {
      const member = JSON.parse(text);
      return { ...member, status: { ...member.status, lost: lost === 1 }, present: present === 1 };
    });
    return members.sort((a, b) => a.status.name.localeCompare(b.status.name));
  }

  /** Publishes the profile now. */
  async beat(): Promise<void> {
    if (this.beating) return;
    this.beating = true;
    try {
      if (!(await this.publish(this.applicant.describe(this.name)))) this.applicant.onReplaced();
    } catch (error) {
      this.connection.logger.warn({}, `cannot send a heartbeat: ${messageOf(error)}`);
    }
    this.beating = false;
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.connection.tryBriefly(this.publish(undefined));
  }

  private async publish(profile: Profile | undefined): Promise<boolean> {
    const { name, channel, id } = this;
    const member = profile && JSON.stringify({ ...profile, id });
    const { leaseMs } = this.connection.settings;
    return (await this.connection.run(BEAT, { members: MEMBERS, name, channel, member, leaseMs })) === 1;
  }
}
