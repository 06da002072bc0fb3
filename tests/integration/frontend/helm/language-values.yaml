word: shop
zero: 0
million: 1000000
account: 123456789012
octal: 0755
flag: yes
list: [1, 2, 3]
keys: {a10: 1, a2: 2, B: 3, _x: 4, b: 5, "on": 6}
