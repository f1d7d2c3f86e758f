// Cuts what has happened since the person's last answer into moments, to be shown one at a time.
//
// A moment holds all that the screen shows:
//   round     the round on the table, from 0
//   names     who plays each seat, and `notes` on any who forfeited
//   past      the rounds that are over by then, of which the last dozen are known
//   events    what has been announced in the round
//   result    the round itself, if it is over
//   question  what the person is asked, or
//   end       how the match ended
// One with a result, a question or the end stays until the person acts. The rest are throws of dice.

const same = (one, other) => String(one) === String(other);

export const stays = ({ result, question, end }) => Boolean(result || question || end);

/** Whether the next round can be played from this result's table, since its own would show nothing new. */
function leadsStraightTo(result, { question, names }, layout) {
  if (layout.kind === "dice" || !same(result.names, names)) return false;
  if (layout.kind !== "stones") return true;
  const [before, now] = [result.scene, question.scene];
  const noNewCalls = layout.keeps_calls || now.calls.every((call) => !call);
  return noNewCalls && same(before.playing, now.playing) && same(before.mana, now.mana);
}

/** `rounds` are the finished rounds that the page has been told of, in order. */
export function momentsOf(state, rounds, layout) {
  const { answered_at: answered, question, end } = state;
  const during = (round, { names, notes, events }) => ({ round, names, notes, events, past: rounds.filter((each) => each.number < round) });
  const resultOf = (result) => {
    const moment = during(result.number, result);
    return { ...moment, past: [...moment.past, result], result };
  };
  const throwsOf = (moment) => {
    if (layout.kind !== "dice") return [];
    const all = moment.events.map((_, place) => ({ ...moment, events: moment.events.slice(0, place + 1) }));
    return all.slice(moment.round === answered.round ? answered.events : 0);
  };

  const unseen = rounds.filter((each) => each.number >= answered.round);
  const moments = unseen.flatMap((each) => [...throwsOf(during(each.number, each)), resultOf(each)]);
  if (end) {
    const last = rounds.length ? resultOf(rounds.at(-1)) : during(0, state);
    return [...moments.slice(0, -1), { ...last, notes: state.notes, end }];
  }
  const last = moments.at(-1);
  if (last && leadsStraightTo(last.result, state, layout)) return [...moments.slice(0, -1), { ...last, notes: state.notes, question }];
  const asking = during(question.round, state);
  return [...moments, ...throwsOf(asking), { ...asking, question }];
}
