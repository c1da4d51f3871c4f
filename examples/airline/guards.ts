/** The six tools with which an airline's support agent changes things, each behind the airline's rules and a person. */

import { guard, source } from 'countersign';
import { z } from 'zod';
import {
  type Airline,
  Cabin,
  type Facts,
  Flight,
  FlightType,
  Insurance,
  Leg,
  Passenger,
  Reservation,
  Subject,
  subjectOf,
  User,
} from './airline.js';
import * as rules from './rules.js';

const reservation_id = z.string();
const payment_id = z.string();
const bags = { total_baggages: z.int().min(0), nonfree_baggages: z.int().min(0) };

export function airlineGuards(airline: Airline) {
  const reading = <Output extends z.ZodType>(name: keyof Facts, output: Output) =>
    source({ name, input: Subject, output, read: (call) => airline.factsOn(subjectOf(call))[name] as z.input<Output> });
  const user = reading('user', User);
  const reservation = reading('reservation', Reservation);

  type Call = { draft: z.infer<typeof Subject> };
  const tool = <const Name extends string>(name: Name, description: string) => ({
    name,
    description,
    lock: ({ draft }: Call) => subjectOf(draft),
    confirm: { ask: ({ draft }: Call) => `${description} (${subjectOf(draft)})?`, approvers: ['supervisor'] },
    action: { run: ({ draft }: Call) => ({ confirmation: airline.change(subjectOf(draft), name, draft) }) },
  });

  return [
    guard({
      ...tool('cancel_reservation', 'Cancel a whole reservation'),
      input: z.object({ reservation_id }),
      sources: { reservation },
      checks: {
        already_flown: ({ reservation }) => rules.alreadyFlown(reservation),
        not_cancellable: ({ reservation }) => rules.notCancellable(reservation),
      },
    }),
    guard({
      ...tool('update_reservation_flights', 'Replace the flights or the cabin of a reservation'),
      input: z.object({ reservation_id, cabin: Cabin, flights: z.array(Flight), payment_id }),
      sources: { reservation, legs: reading('new_flights', z.array(Leg)) },
      checks: {
        basic_economy_changed: ({ reservation, draft }) =>
          rules.flightsDiffer(reservation, draft.flights) &&
          reservation.cabin === 'basic_economy' &&
          'Flights in basic economy cannot be changed.',
        route_changed: ({ reservation, legs, draft }) =>
          rules.flightsDiffer(reservation, draft.flights) && rules.routeChanged(reservation, legs),
      },
    }),
    guard({
      ...tool('update_reservation_baggages', 'Set the checked bags of a reservation'),
      input: z.object({ reservation_id, ...bags, payment_id }),
      sources: { user, reservation },
      checks: {
        bags_removed: ({ reservation, draft }) =>
          draft.total_baggages < reservation.total_baggages &&
          `It has ${reservation.total_baggages} bags, and none can be removed.`,
        bags_miscounted: ({ user, reservation, draft }) => rules.bagsMiscounted(user, reservation, draft),
      },
    }),
    guard({
      ...tool('update_reservation_passengers', 'Replace the passengers of a reservation'),
      input: z.object({ reservation_id, passengers: z.array(Passenger) }),
      sources: { reservation },
      checks: {
        passengers_miscounted: ({ reservation: { passengers }, draft }) =>
          draft.passengers.length !== passengers.length && `The number of passengers must stay ${passengers.length}.`,
      },
    }),
    guard({
      ...tool('book_reservation', 'Book a trip'),
      input: z.object({
        ...{ user_id: z.string(), origin: z.string(), destination: z.string(), flight_type: FlightType, cabin: Cabin },
        ...{ flights: z.array(Flight), passengers: z.array(Passenger), ...bags, insurance: Insurance },
        payment_methods: z.array(z.object({ payment_id, amount: z.number() })),
      }),
      sources: { user },
      checks: {
        too_many_passengers: ({ draft }) => draft.passengers.length > 5 && 'A booking is for at most five passengers.',
        too_many_payments: ({ draft }) => rules.tooManyPayments(draft.payment_methods),
        bags_miscounted: ({ user, draft }) => rules.bagsMiscounted(user, draft, draft),
      },
    }),
    guard({
      ...tool('send_certificate', 'Send a customer a certificate as compensation'),
      input: z.object({ user_id: z.string(), amount: z.number() }),
      sources: { user, reservations: reading('reservations', z.array(Reservation)) },
      checks: {
        certificate_not_owed: ({ user, reservations, draft }) =>
          rules.certificateNotOwed(user, reservations, draft.amount),
      },
    }),
  ];
}
