import type { Notice } from 'countersign';

export interface Activities {
  tellLead(notice: Notice): Promise<void>;
  pay(draft: { orderId: string; amount: number }, idempotencyKey: string): Promise<unknown>;
}
