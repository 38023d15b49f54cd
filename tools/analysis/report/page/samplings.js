// @ts-check
// What the guest's profiler sampled, beside the truth: a section for each event that it sampled.

const LEAST_SAMPLED_SHARE = 0.00005;

/** @type {(sampling: Sampling, index: number, place: HTMLElement) => Promise<void>} */
async function drawSampling(sampling, index, place) {
  const [samples, truths] = await Promise.all([`samples-${index}`, `truth-${index}`].map(numbersOf));
  const isMatch = matches();
  const library = chosenFilter('library');
  /** @type {(func: number) => number} */
  const sampled = func => share(samples[func], sampling.samples);
  /** @type {(func: number) => number} */
  const truth = func => share(truths[func], sampling.truth);
  /** @type {(func: number) => number} */
  const error = func => sampled(func) - truth(func);
  /** @type {(fraction: number) => HTMLElement} */
  const bar = fraction => Object.assign(element('div', ''), {style: `width: ${percent(fraction)}`});
  drawTable(place, {
    columns: [
      {title: 'Function', style: 'code', key: func => model.names[func], show: func => nameButton(func, {sampling: index})},
      {title: 'Samples', style: 'number optional', key: func => samples[func]},
      {title: 'Sampled', style: 'short sampled', key: sampled, show: func => percent(sampled(func))},
      {title: 'True', style: 'short true', key: truth, show: func => percent(truth(func))},
      {title: 'Error', style: 'short', key: func => Math.abs(error(func)), show: func => (error(func) < 0 ? '' : '+') + (100 * error(func)).toFixed(2)},
      {title: 'Sampled above true', style: 'bars optional', key: error, show: func => element('span', '', bar(sampled(func)), bar(truth(func)))},
    ],
    rows: model.names.map((_, func) => func).filter(func => sampled(func) + truth(func) >= LEAST_SAMPLED_SHARE && (isMatch?.[func] ?? true) &&
                                                            (!library || profile.objects[model.objectOf[func] - 1] === library)),
    order: '-Sampled', height: 8, subject: {}, empty: 'No function that is chosen has samples.',
  });
}

profile.samplings.forEach((sampling, index) => {
  const figures = [
    [percent(sampling.error), 'overall error'],
    [numberText(sampling.samples), 'samples'],
    [numberText(sampling.lost), 'lost'],
    [percent(share(profile.handler, profile.totals[0])), `of the ${profile.events[0]} are the profiler's handler`],
  ].map(([figure, meaning]) => element('div', '', element('b', '', figure), element('span', '', meaning)));
  const place = Object.assign(element('div', 'table'), {id: `sampled-${index}`});
  const heading = element('h2', '', 'Sampled beside true', element('small', '', `${sampling.name}, in the whole run`));
  byId('samplings').append(element('section', '', heading, element('div', 'figures', ...figures), place));
  addView(['search', 'library', `sort-${place.id}`], () => drawSampling(sampling, index, place));
});
