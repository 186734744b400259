'use strict';

/** A sweep's runs, by variant. With a search, each repeat is represented by the run at its answer. */
class Sweep {
  static named = new Map([
    ['sla_violation_s', 'SLA violation'], ['node_seconds', 'Node-hours'], ['latency_mean_s', 'Mean latency'],
    ['latency_p99_max_s', 'Worst p99 latency'], ['wan_bytes', 'Traffic between sites'], ['migrations', 'Migrations'],
    ['nodes_peak', 'Nodes at the peak'], ['money', 'Price'], ['cost', 'Traffic between clusters'], ['load_saved', 'Load saved by sharing']]);

  constructor({manifest, runs, search}) {
    this.manifest = manifest;
    this.axes = manifest.axes;
    const [columns, rows] = Sweep.table(runs);
    this.runs = rows;
    this.failures = rows.filter(row => row.get('status') !== 'ok');
    const searched = manifest.search?.name;
    const keyOf = (row, ...more) => JSON.stringify([...this.axes.map(axis => axis.name), ...more].map(name => row.get(name)));
    let trials = rows.filter(row => row.get('status') === 'ok');
    if (searched) {
      const probes = new Map(trials.map(row => [keyOf(row, 'repeat', searched), row]));
      trials = Sweep.table(search)[1].map(row => new Map([...probes.get(keyOf(row, 'repeat', searched)) ?? [], ...row]));
    }
    this.variants = [...groupBy(trials, row => keyOf(row)).values()].map(group => {
      const values = this.axes.map(axis => group[0].get(axis.name));
      // A number or a truth value says nothing without its axis.
      const words = this.axes.map((axis, index) => `${/^([-\d.]|true$|false$)/.test(values[index]) ? `${axis.name} ` : ''}${Sweep.valueOf(axis, values[index])}`);
      return {values, name: words.join(', ') || manifest.name, repeats: new Map(group.map(row => [row.get('repeat'), row]))};
    });
    const labels = ['run', 'repeat', 'seed', 'folder', 'error', ...this.axes.map(axis => axis.name)];
    this.metrics = columns.filter(name => !labels.includes(name) && trials.some(row => Number.isFinite(Sweep.number(row, name))));
  }

  static table(csv) {
    const rows = [];
    readCsv(csv, row => rows.push(row));
    const [columns = []] = rows.splice(0, 1);
    return [columns, rows.map(row => new Map(columns.map((name, index) => [name, row[index]])))];
  }

  static number(row, metric) {
    return row?.get(metric) ? Number(row.get(metric)) : NaN;
  }

  static formatOfUnit(unit) {
    return new Map([['s', format.seconds], ['B', format.bytes], ['B/s', format.byteRate], ['records/s', format.rate]]).get(unit);
  }

  /** An axis's value in words. Those of a range are bare numbers in the table. */
  static valueOf(axis, value) {
    const show = Sweep.formatOfUnit(axis.unit);
    return show && value && Number.isFinite(Number(value)) ? show(Number(value)) : value;
  }

  titleOf(metric) {
    const {search} = this.manifest;
    return metric === search?.name ? `Answer: ${search.label || metric}` : Sweep.named.get(metric) ?? metric;
  }

  formatOf(metric) {
    if (metric === this.manifest.search?.name) return Sweep.formatOfUnit(this.manifest.search.unit) ?? format.number;
    const kinds = [[/^node_seconds$/, seconds => format.number(seconds / 3600)], [/_s$/, format.seconds], [/_bytes$/, format.bytes],
      [/_saved$/, format.percent], [/_j$/, format.energy], [/^(cost|traffic|traffic_unmerged)$/, format.byteRate]];
    return kinds.find(([pattern]) => pattern.test(metric))?.[1] ?? format.number;
  }

  /** The search's answer, what the sweep's figures show, and then the usual results that differ between runs. */
  mainMetrics() {
    const varies = metric => new Set(this.variants.flatMap(variant => [...variant.repeats.values()].map(row => row.get(metric)))).size > 1;
    const usual = [...Sweep.named.keys()].filter(metric => this.metrics.includes(metric));
    const chosen = usual.some(varies) ? usual.filter(varies) : usual.slice(0, 3);
    const asked = [this.manifest.search?.name, ...this.manifest.figures.flatMap(figure => figure.y)];
    return [...new Set([...asked.filter(metric => this.metrics.includes(metric)), ...chosen])].slice(0, 6);
  }

  level(variant, metric) {
    return estimate([...variant.repeats.values()].map(row => Sweep.number(row, metric)));
  }

  /** Variants share the seed of each repeat, so their difference is estimated from pairs. */
  difference(variant, baseline, metric) {
    return estimate([...variant.repeats].map(([repeat, row]) => Sweep.number(row, metric) - Sweep.number(baseline?.repeats.get(repeat), metric)));
  }

  /** In every repeat that was asked for. */
  metSlas(variant) {
    return variant.repeats.size === this.manifest.repeats &&
      [...variant.repeats.values()].every(row => ['sla_violation_s', 'never_started'].every(metric => Sweep.number(row, metric) <= 1e-9));
  }
}
