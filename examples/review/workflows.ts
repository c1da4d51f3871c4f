import { planExecuteReview, type ReviewResult } from 'countersign/workflow';
import type { refund } from '../refund/refund.js';

export { countersignMemory, countersignReview } from 'countersign/workflow';

export function reviewRefund(maxRounds?: number): Promise<ReviewResult<{ orderId: string; amount: number }>> {
  return planExecuteReview<typeof refund>('refund', { orderId: 'O-17', amount: 150 }, { maxRounds });
}
