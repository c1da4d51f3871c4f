import { Connection, TestService } from '@temporalio/client';
import { msToTs, tsToMs } from '@temporalio/common';

/** A connection to the time-skipping server. The SDK offers one only to a server that holds its process open. */
export class Clock extends Connection {
  static at(address: string): Clock {
    const parts = Connection.createCtorOptions({ address });
    const serviceName = 'temporal.api.testservice.v1.TestService';
    const calls = Connection.generateRPCImplementation({ ...parts, serviceName, staticMetadata: {} });
    return new Clock({ ...parts, testService: TestService.create(calls, false, false) });
  }

  get #service(): TestService {
    return this.testService as TestService;
  }

  async nowMs(): Promise<number> {
    return tsToMs((await this.#service.getCurrentTime({})).time);
  }

  /** Keeps real time while any task holds the clock, and jumps otherwise. */
  async sleep(ms: number): Promise<void> {
    await this.#service.unlockTimeSkippingWithSleep({ duration: msToTs(ms) });
  }

  /** Lets go in the place of a task that will never end. */
  async release(): Promise<void> {
    await this.#service.unlockTimeSkipping({});
  }
}
