'use strict';

/** The application being designed, in the format of experiment files. It survives a reload of the page. */
class Draft {
  static storageKey = 'mscsim-draft-1';

  constructor(onChange) {
    this.onChange = onChange;
    this.saved = sessionStorage.getItem(Draft.storageKey) ?? JSON.stringify(Draft.blank());
    this.application = JSON.parse(this.saved);
    this.earlier = [];
  }

  static blank() {
    return {name: 'workflow', operators: [], edges: []};
  }

  get operators() {
    return this.application.operators;
  }

  get edges() {
    return this.application.edges;
  }

  changed() {
    this.earlier.push(this.saved);
    this.save();
  }

  save() {
    this.saved = JSON.stringify(this.application);
    // A plan too large for the browser's store is merely not kept.
    try {
      sessionStorage.setItem(Draft.storageKey, this.saved);
    } catch {
      sessionStorage.removeItem(Draft.storageKey);
    }
    this.onChange();
  }

  undo() {
    this.application = JSON.parse(this.earlier.pop() ?? this.saved);
    this.save();
  }

  replace(graph) {
    this.application = {...Draft.blank(), ...graph};
    this.changed();
  }

  operator(id) {
    return this.operators.find(op => op.id === id);
  }

  edge(from, to) {
    return this.edges.find(edge => edge.from === from && edge.to === to);
  }

  /** Adds an operator that reads `after`, if that is given, and returns its id. */
  add(stem, properties, after) {
    let id = stem;
    for (let number = 2; this.operator(id); number++) id = `${stem}-${number}`;
    this.operators.push({id, ...properties});
    if (this.operator(after)) this.edges.push({from: after, to: id});
    this.changed();
    return id;
  }

  remove(id) {
    this.application.operators = this.operators.filter(op => op.id !== id);
    this.application.edges = this.edges.filter(edge => edge.from !== id && edge.to !== id);
    this.changed();
  }

  rename(id, name) {
    if (name === '' || this.operator(name)) throw new Error(name ? `There is already an operator called '${name}'.` : 'An operator needs an id.');
    this.operator(id).id = name;
    for (const edge of this.edges) for (const end of ['from', 'to']) if (edge[end] === id) edge[end] = name;
    this.changed();
  }

  /** Sets a key of the application, an operator or an edge. An empty value restores its default. */
  set(owner, key, value) {
    if (value === '') delete owner[key];
    else owner[key] = value;
    if (owner.assumed) owner.assumed = owner.assumed.filter(assumed => assumed !== key);
    this.changed();
  }

  connect(from, to) {
    const downstream = new Set([to]);
    for (const id of downstream) for (const edge of this.edges) if (edge.from === id) downstream.add(edge.to);
    if (downstream.has(from)) throw new Error(`An edge from '${from}' to '${to}' would close a cycle.`);
    if (this.edge(from, to)) return;
    this.edges.push({from, to});
    this.set(this.operator(to), 'rate', '');
  }

  disconnect(edge) {
    this.application.edges = this.edges.filter(other => other !== edge);
    this.changed();
  }
}
