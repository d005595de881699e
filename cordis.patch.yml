- insert:
    - id: dsh-takeback
      name: dsh-takeback
