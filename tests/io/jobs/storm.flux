name: "words"
includes:
  - {resource: false, file: "absent.yaml"}
components:
  - {id: builder, className: "org.apache.storm.kafka.spout.KafkaSpoutConfig$Builder", constructorArgs: ["broker:9092", [lines]]}
  - {id: config, className: org.apache.storm.kafka.spout.KafkaSpoutConfig, constructorArgs: [ref: builder]}
spouts:
  - {id: lines, className: org.apache.storm.kafka.spout.KafkaSpout, constructorArgs: [ref: config], parallelism: 3}
bolts:
  - {id: split, className: example.Split, constructorArgs: [${split.limit}], parallelism: ${split.tasks}}
  - {id: count, className: example.Count}
streams:
  - {from: lines, to: split, grouping: {type: SHUFFLE}}
  - {from: split, to: count, grouping: {type: FIELDS, args: [word]}}
  - {from: split, to: count, grouping: {type: SHUFFLE, streamId: rare}}
  - {from: __system, to: count, grouping: {type: ALL, streamId: __tick}}
  - {from: count, to: split, grouping: {type: SHUFFLE}}
