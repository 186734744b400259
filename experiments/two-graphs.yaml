# A generated graph is running, and a second that shares about half of it is submitted. The base of two sweeps.
version: 1
duration: 2s
platform:
  capacity: 200
  sites: [{name: site, nodes: 200}]
workload:
  applications:
    - {name: first, generate: {size: 50}}
    - {name: second, submit: 1s, generate: {size: 50, similarity: [0.45, 0.55]}}
controller: {recluster: all, pack: false}
