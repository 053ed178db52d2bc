template:
  containers:
  - image: example.com/api:2
