'use strict';

/** The report of a sweep: its variants side by side, with 95 % confidence intervals. */
class Comparison {
  constructor(sweep) {
    Object.assign(this, {sweep, metrics: sweep.mainMetrics(), baseline: sweep.variants[0], charts: []});
    this.makeControls();
    this.grid = html('div', {class: 'tiles'});
    this.table = this.variantTable();
    this.layOut();
    this.table.show(sweep.variants);
    this.drawCharts();
  }

  makeControls() {
    const {sweep} = this;
    const {manifest, axes} = sweep;
    const list = (name, options, chosen) => dropdown({name, onchange: () => this.drawCharts()}, options, chosen);
    const axisOptions = axes.map((axis, index) => [String(index), axis.label || axis.name]);
    const [x, by] = ['x', 'by'].map(key => axes.findIndex(axis => axis.name === manifest.figures[0]?.[key]));
    this.along = list('along', axisOptions, String(x >= 0 ? x : axes.findIndex(Comparison.isNumeric)));
    this.colour = list('colour', axisOptions, String(by));
    this.fixed = axes.map(axis => list('fixed', axis.values.map(value => [value, Sweep.valueOf(axis, value)])));
    this.fixedFields = axes.map((axis, index) => field(axis.label || axis.name, this.fixed[index]));
    this.mode = list('mode', [['level', 'means'], ['difference', 'differences from the first']]);
    const metricOptions = sweep.metrics.map(metric => [metric, sweep.titleOf(metric)]);
    this.adder = dropdown({name: 'add', 'aria-label': 'Add a chart', onchange: () => {
      this.metrics = [...new Set([this.adder.value, ...this.metrics])];
      this.adder.value = '';
      this.drawCharts();
    }}, [['', 'Add a chart…'], ...metricOptions]);
    this.metric = dropdown({name: 'metric', 'aria-label': 'Metric', onchange: () => this.table.draw()}, metricOptions, this.metrics[0]);
  }

  layOut() {
    const {manifest, axes, failures} = this.sweep;
    document.title = `${manifest.name} · mscsim`;
    document.body.append(masthead(html('h1', {}, manifest.name)),
      html('main', {class: 'tab'}, html('div', {class: 'verdict'}, this.tiles()),
        html('div', {class: 'card steering'}, html('h2', {}, 'Compare'), axes.length > 0 && field('along', this.along),
          axes.length > 1 && field('colour by', this.colour), this.fixedFields, axes.length > 0 && field('show', this.mode), html('span', {class: 'gap'}), this.adder),
        this.grid,
        card('Variants', {id: 'variants', tools: [this.metric, this.table.filter]}, this.table.element,
          note('Pick a row to make it the baseline. A difference is marked where its interval leaves out zero; of many such comparisons, one in twenty will by chance.')),
        failures.length > 0 && this.failureCard()),
      html('footer', {class: 'note'}, manifest.repeats > 1 ? `Means of ${manifest.repeats} repeats, with 95 % confidence intervals by Student's t. Differences are paired by seed.`
        : 'One repeat gives no confidence intervals; set repeats to 2 or more.', manifest.search && ' Results are those of the run at each search\'s answer.'));
  }

  static isNumeric(axis) {
    return axis.values.length > 2 && axis.values.every(value => value !== '' && Number.isFinite(Number(value)));
  }

  static inWords({mean, margin}, show) {
    return Number.isFinite(margin) ? `${show(mean)} ± ${show(margin)}` : show(mean);
  }

  tiles() {
    const {sweep} = this;
    const {variants, failures, runs, manifest} = sweep;
    const lowest = (among, metric) => among.map(variant => ({variant, ...sweep.level(variant, metric)}))
      .filter(level => level.count > 0).sort((a, b) => a.mean - b.mean);
    const met = variants.filter(variant => sweep.metSlas(variant));
    const winner = (title, tone, ranked, metric, unit) => ranked.length > 0 && Verdict.tile(title, tone, ranked[0].variant.name,
      `${Comparison.inWords(ranked[0], sweep.formatOf(metric))} ${unit}`,
      ranked.length > 1 && (Comparison.isClear(sweep.difference(ranked[1].variant, ranked[0].variant, metric))
        ? `next: ${ranked[1].variant.name}, ${sweep.formatOf(metric)(ranked[1].mean)}` : `not clearly below ${ranked[1].variant.name}`));
    return [
      Verdict.tile('SLAs', met.length === 0 ? 'bad' : met.length < variants.length ? 'warn' : 'good',
        `Unbroken in ${format.whole(met.length)} of ${format.whole(variants.length)}`, 'variants with no SLA violation, and no wait to start, in any repeat'),
      met.length === 0 && winner('Least SLA violation', 'plain', lowest(variants, 'sla_violation_s'), 'sla_violation_s', 'over its applications'),
      winner(met.length ? 'Cheapest of those' : 'Cheapest', 'plain', lowest(met.length ? met : variants, 'node_seconds'), 'node_seconds', 'node-hours'),
      met.length > 0 && winner('Quickest of those', 'plain', lowest(met, 'latency_mean_s'), 'latency_mean_s', 'mean latency'),
      Verdict.tile('Runs', failures.length || !manifest.complete ? 'warn' : 'quiet', format.count(runs.length, 'run'),
        format.count(manifest.repeats, 'repeat'), failures.length ? `${format.whole(failures.length)} failed` : 'none failed', !manifest.complete && 'the sweep is not complete')];
  }

  static isClear({mean, margin}) {
    return Math.abs(mean) > margin;
  }

  variantTable() {
    const {sweep} = this;
    const {search} = sweep.manifest;
    const level = variant => sweep.level(variant, this.metric.value);
    const difference = variant => sweep.difference(variant, this.baseline, this.metric.value);
    const words = figure => Comparison.inWords(figure, sweep.formatOf(this.metric.value));
    const answers = variant => [...groupBy(variant.repeats.values(), row => row.get('status') === 'found' ? Sweep.valueOf(search, row.get(search.name))
      : `${Sweep.valueOf(search, row.get(search.name))} (${row.get('status')})`.trim())].map(([answer, rows]) => `${answer} ×${rows.length}`).join(', ');
    return new Table({
      empty: 'No run has finished.',
      isPicked: variant => variant === this.baseline,
      onPick: variant => {
        this.baseline = variant;
        this.table.draw();
      },
      columns: [
        ...sweep.axes.map((axis, index) => ({title: axis.label || axis.name, value: variant => Sweep.valueOf(axis, variant.values[index]),
          rank: variant => axis.values.indexOf(variant.values[index])})),
        ...search ? [{title: 'Answers', value: answers}] : [],
        {title: 'SLAs', value: variant => sweep.metSlas(variant) ? 'unbroken' : 'broken', show: text => badge(text, text === 'unbroken' ? 'good' : 'bad')},
        numberColumn('Repeats', variant => level(variant).count, format.whole),
        {title: 'Mean', numeric: true, value: variant => level(variant).mean, show: (_, variant) => words(level(variant))},
        {title: 'Less the baseline', numeric: true, value: variant => difference(variant).mean,
          show: (mean, variant) => variant === this.baseline ? 'baseline' : [words(difference(variant)),
            Comparison.isClear(difference(variant)) && [' ', badge(mean > 0 ? 'higher' : 'lower', 'accent')]]},
        numberColumn('Change', variant => variant === this.baseline ? NaN : difference(variant).mean / level(this.baseline).mean, format.percent)]});
  }

  failureCard() {
    const names = ['run', ...this.sweep.axes.map(axis => axis.name), 'seed', 'status', 'error'];
    const table = new Table({pageSize: 10, columns: names.map(name => ({title: name, value: row => row.get(name)}))});
    table.show(this.sweep.failures);
    return card('Runs that failed', {id: 'failures'}, table.element);
  }

  drawCharts() {
    const {axes, variants} = this.sweep;
    const along = Number(this.along.value);
    if (axes.length > 1 && this.colour.value === this.along.value) this.colour.value = along === 0 ? '1' : '0';
    const coloured = axes.length > 1 ? Number(this.colour.value) : -1;
    this.fixedFields.forEach((element, index) => { element.hidden = index === along || index === coloured; });
    const shown = variants.filter(({values}) => values.every((value, index) => this.fixedFields[index].hidden || value === this.fixed[index].value));
    const axis = axes[along] ?? {name: '', values: [undefined]};
    const groups = (axes[coloured]?.values ?? [undefined]).map(value => ({
      label: value === undefined ? '' : Sweep.valueOf(axes[coloured], value),
      variants: axis.values.map(x => shown.find(({values}) => values[along] === x && values[coloured] === value))}));
    for (const chart of this.charts) chart.destroy();
    setChildren(this.grid);
    this.charts = this.metrics.map(metric => this.chart(metric, axis, groups));
  }

  chart(metric, axis, groups) {
    const {sweep} = this;
    const show = sweep.formatOf(metric);
    const numeric = Comparison.isNumeric(axis);
    const differences = this.mode.value === 'difference';
    const datasets = groups.map(({label, variants}, index) => {
      const figures = variants.map((variant, x) => !variant ? estimate([])
        : differences ? sweep.difference(variant, groups[0].variants[groups.length > 1 ? x : 0], metric) : sweep.level(variant, metric));
      return {label, figures, borderColor: colourOf(index), backgroundColor: colourOf(index), borderWidth: numeric ? 1.8 : 0, pointRadius: 2.5, maxBarThickness: 56, clip: 6,
        data: figures.map(({mean}, x) => numeric ? {x: Number(axis.values[x]), y: mean} : mean)};
    });
    const ends = datasets.flatMap(({figures}) => figures.flatMap(({mean, margin}) => [mean - (margin || 0), mean + (margin || 0)])).filter(Number.isFinite);
    const numbers = numeric ? axis.values.map(Number) : [];
    const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
    const x = !numeric ? {grid: {display: false}} : {type: low > 0 && high / low >= 30 ? 'logarithmic' : 'linear', min: low, max: high, offset: true,
      afterBuildTicks: scale => { scale.ticks = numbers.map(value => ({value})); }, ticks: {maxRotation: 0, callback: value => (Sweep.formatOfUnit(axis.unit) ?? format.number)(value)}};
    const canvas = html('canvas', {role: 'img', 'aria-label': `${sweep.titleOf(metric)} by ${axis.name}`});
    const legend = html('div', {class: 'legend'}, groups.length > 1 && groups.map(({label}, index) => swatch(colourOf(index), format.clip(label, 22))));
    this.grid.append(card(sweep.titleOf(metric), {class: 'chart', 'data-chart': metric, tools: legend}, html('div', {class: 'plot'}, canvas)));
    return new Chart(canvas, {
      type: numeric ? 'line' : 'bar',
      data: {labels: numeric ? undefined : axis.values.map(value => format.clip(Sweep.valueOf(axis, value ?? sweep.manifest.name), 24)), datasets},
      options: {
        interaction: {mode: 'index', intersect: false},
        scales: {x: {...x, title: {display: true, text: axis.label || axis.name}},
          y: {suggestedMin: differences ? Math.min(0, ...ends) : 0, suggestedMax: Math.max(0, ...ends), ticks: Comparison.ticksFor(metric, ends, show)}},
        plugins: {tooltip: {callbacks: {label: ({dataset, dataIndex}) => `${dataset.label} ${Comparison.inWords(dataset.figures[dataIndex], show)}`}}}},
      plugins: [{id: 'intervals', afterDatasetsDraw: chart => Comparison.drawIntervals(chart, numeric)}],
    });
  }

  /** Ticks that are round numbers in the unit that they are written in. */
  static ticksFor(metric, values, show) {
    const reach = Math.max(0, ...values) - Math.min(0, ...values);
    const long = metric.endsWith('_s') && reach >= 120;
    const [unit, name] = /^node_seconds$|_j$/.test(metric) ? [3600] : !long ? [1] : reach >= 7200 ? [3600, 'h'] : [60, 'min'];
    const decade = unit * 10 ** Math.floor(Math.log10(reach / unit / 5));
    const stepSize = [1, 2, 5, 10].map(times => times * decade).find(step => step > 0 && reach / step <= 5);
    return {stepSize, callback: value => name ? `${format.number(value / unit)} ${name}` : show(value)};
  }

  static drawIntervals(chart, coloured) {
    const {ctx: pen, chartArea: {top, bottom}} = chart;
    pen.save();
    chart.data.datasets.forEach(({figures, borderColor}, index) => figures.forEach(({mean, margin}, point) => {
      if (!(margin > 0)) return;
      const {x} = chart.getDatasetMeta(index).data[point];
      const [low, high] = [mean - margin, mean + margin].map(value => clamp(chart.scales.y.getPixelForValue(value), top, bottom));
      Object.assign(pen, {strokeStyle: coloured ? borderColor : colours.ink, lineWidth: 1.2});
      pen.stroke(new Path2D(`M${x - 4} ${low}h8m-4 0V${high}m-4 0h8`));
    }));
    pen.restore();
  }
}
